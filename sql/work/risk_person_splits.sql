-- work.risk_person_splits: view, version 2, compiled from models/risk/instances.py
-- The split of each person in the cohort, from a hash of the seed and their id.
-- Reads: settings.risk_split, store.persons, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   split [TEXT] train, validation or test. A person is in one only.

WITH risk_members_by_person AS (
  SELECT person_key, MIN(observation_end) AS first_end
  FROM work.risk_members
  GROUP BY 1
)
SELECT
  risk_members_by_person.person_key,
  CASE
    WHEN risk_split.late_entrants
    AND risk_members_by_person.first_end >= risk_split.test_from THEN 'test'
    WHEN MD5(CAST(risk_split.seed AS TEXT) || ':risk:' || persons.person_id) < risk_split.train_below THEN 'train'
    WHEN MD5(CAST(risk_split.seed AS TEXT) || ':risk:' || persons.person_id) < risk_split.validation_below THEN 'validation'
    ELSE 'test'
  END AS split
FROM risk_members_by_person
INNER JOIN store.persons ON risk_members_by_person.person_key = persons.person_key
CROSS JOIN settings.risk_split
