-- work.risk_person_splits: view, version 1, compiled from models/risk/instances.py
-- The split of each person in the cohort, from a hash of the seed and their id.
-- Reads: settings.risk_split, store.persons, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   split [TEXT] train, validation or test. A person is in one only.

SELECT
  t7.person_key,
  CASE
    WHEN risk_split.late_entrants AND (
      t7.first_end >= risk_split.test_from
    )
    THEN 'test'
    WHEN MD5(CAST(risk_split.seed AS TEXT) || ':risk:' || t6.person_id) < risk_split.train_below
    THEN 'train'
    WHEN MD5(CAST(risk_split.seed AS TEXT) || ':risk:' || t6.person_id) < risk_split.validation_below
    THEN 'validation'
    ELSE 'test'
  END AS split
FROM (
  SELECT
    risk_members.person_key,
    MIN(risk_members.observation_end) AS first_end
  FROM work.risk_members AS risk_members
  GROUP BY
    1
) AS t7
INNER JOIN (
  SELECT
    persons.person_key,
    persons.person_id
  FROM store.persons AS persons
) AS t6
  ON t7.person_key = t6.person_key
CROSS JOIN settings.risk_split AS risk_split
