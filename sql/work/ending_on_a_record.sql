-- work.ending_on_a_record: view, version 1, compiled from models/shared/coverage.py
-- The persons who have a record on their last day of coverage.
-- Reads: store.drugs, store.labs, store.persons, store.procedures, store.stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.

WITH record_days AS (
  SELECT person_key, end_date AS date
  FROM store.stays
  UNION ALL
  SELECT person_key, date
  FROM store.procedures
  UNION ALL
  SELECT person_key, date
  FROM store.labs
  UNION ALL
  SELECT person_key, date
  FROM store.drugs
)
SELECT persons.person_key
FROM store.persons
SEMI JOIN record_days
  ON persons.person_key = record_days.person_key
  AND persons.observed_to = record_days.date
