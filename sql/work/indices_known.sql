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
  indices_windows.entry_key,
  diagnoses.stay_key,
  diagnoses.date,
  indices_windows.index_stay,
  indices_windows.first_day,
  indices_windows.last_sequence,
  indices_counted.index_name,
  indices_counted.condition
FROM store.diagnoses
INNER JOIN work.indices_counted ON diagnoses.code_key = indices_counted.code_key
INNER JOIN work.indices_windows
  ON indices_counted.cohort = indices_windows.cohort
  AND diagnoses.person_key = indices_windows.person_key
WHERE indices_windows.last_day IS NULL OR diagnoses.date <= indices_windows.last_day
