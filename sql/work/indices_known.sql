-- work.indices_known: view, version 1, compiled from models/indices/scores.py
-- The diagnoses that count in a cohort and are dated no later than an entry's last day.
-- Reads: store.diagnoses, work.indices_cohort_masks, work.indices_windows
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   index_stay [BOOLEAN] Whether the index stay and the index day count.
--   first_day [DATE] First day that counts; null for no limit.
--   last_sequence [INT] Last stay that counts where the calendar is order; otherwise null.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   word [INT] Which of the index's bit masks, from 0. Each holds 31 conditions.
--   mask [BIGINT] Bit i is set if the word's condition i is present, and bit 31 + i if a graver one supersedes it.

SELECT
  t6.entry_key,
  t6.stay_key,
  t6.date,
  t6.index_stay,
  t6.first_day,
  t6.last_sequence,
  t6.index_name,
  t6.word,
  t6.mask
FROM (
  SELECT
    diagnoses.person_key,
    diagnoses.stay_key,
    diagnoses.code_key,
    diagnoses.date,
    diagnoses.role,
    indices_cohort_masks.cohort,
    indices_cohort_masks.index_name,
    indices_cohort_masks.word,
    indices_cohort_masks.mask,
    indices_windows.entry_key,
    indices_windows.index_stay,
    indices_windows.first_day,
    indices_windows.last_day,
    indices_windows.last_sequence
  FROM store.diagnoses AS diagnoses
  INNER JOIN work.indices_cohort_masks AS indices_cohort_masks
    ON diagnoses.code_key = indices_cohort_masks.code_key
  INNER JOIN work.indices_windows AS indices_windows
    ON indices_cohort_masks.cohort = indices_windows.cohort AND diagnoses.person_key = indices_windows.person_key
) AS t6
WHERE
  (
    t6.last_day IS NULL
  ) OR (
    t6.date <= t6.last_day
  )
