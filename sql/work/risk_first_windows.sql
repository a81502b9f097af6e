-- work.risk_first_windows: portable table, version 2, compiled from models/risk/features.py
-- The first windows of the training persons, whatever became of them. Labs and drugs are chosen from these.
-- Reads: work.risk_members, work.risk_person_splits
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.

WITH risk_members_filtered AS (
  SELECT *
  FROM work.risk_members
  WHERE
    number = (
      SELECT MIN(number) AS "Min(number)"
      FROM work.risk_members
    )
),
risk_person_splits_filtered AS (
  SELECT *
  FROM work.risk_person_splits
  WHERE split = 'train'
)
SELECT
  risk_members_filtered.person_key,
  risk_members_filtered.observation_start,
  risk_members_filtered.observation_end
FROM risk_members_filtered
INNER JOIN risk_person_splits_filtered
  ON risk_members_filtered.person_key = risk_person_splits_filtered.person_key
