-- work.numbered_diagnoses: view, version 1, compiled from models/shared/population.py
-- One row per recorded diagnosis, with no nulls.
-- Reads: store.diagnoses
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   code_key [INT] The code's number in store.codes.
--   day [INT] Day of the diagnosis, counted from 1970; 0 where the calendar has no dates.
--   stay [INT] A number that tells the person's stays apart; -1 outside a stay.

SELECT
  person_key,
  code_key,
  COALESCE(CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), date) AS INT), 0) AS day,
  CAST(COALESCE(stay_key % 4194304, -1) AS INT) AS stay
FROM store.diagnoses
