-- work.indices_known: view, version 2, compiled from models/indices/scores.py
-- The diagnoses that count in a cohort and are dated no later than an entry's last day.
-- Reads: store.diagnoses, work.indices_counted, work.indices_windows
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   index_stay [BOOLEAN] Whether the index stay and the index day count.
--   first_day [DATE] First day that counts; null for no limit.
--   last_sequence [INT] Last stay that counts where the calendar is order; otherwise null.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.

SELECT
  t6.entry_key,
  t6.stay_key,
  t6.date,
  t6.index_stay,
  t6.first_day,
  t6.last_sequence,
  t6.index_name,
  t6.condition
FROM (
  SELECT
    diagnoses.person_key,
    diagnoses.stay_key,
    diagnoses.code_key,
    diagnoses.date,
    diagnoses.role,
    indices_counted.cohort,
    indices_counted.index_name,
    indices_counted.condition,
    indices_windows.entry_key,
    indices_windows.index_stay,
    indices_windows.first_day,
    indices_windows.last_day,
    indices_windows.last_sequence
  FROM store.diagnoses AS diagnoses
  INNER JOIN work.indices_counted AS indices_counted
    ON diagnoses.code_key = indices_counted.code_key
  INNER JOIN work.indices_windows AS indices_windows
    ON indices_counted.cohort = indices_windows.cohort AND diagnoses.person_key = indices_windows.person_key
) AS t6
WHERE
  (
    t6.last_day IS NULL
  ) OR (
    t6.date <= t6.last_day
  )
