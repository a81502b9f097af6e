-- work.trajectory_records: view, version 1, compiled from models/trajectories/pairs.py
-- The diagnoses and the deaths.
-- Reads: store.persons, work.numbered_diagnoses
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   code_key [INT] The code's number in store.codes; -1 for death.
--   day [INT] Day of the diagnosis, counted from 1970; 0 where the calendar has no dates.
--   stay [INT] A number that tells the person's stays apart; -1 outside a stay.

SELECT *
FROM work.numbered_diagnoses
UNION ALL
SELECT
  person_key,
  CAST(-1 AS INT) AS code_key,
  CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), death_date) AS INT) AS day,
  CAST(-1 AS INT) AS stay
FROM store.persons
WHERE death_date IS NOT NULL
