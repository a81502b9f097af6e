-- work.risk_first_windows: portable table, version 1, compiled from models/risk/features.py
-- The first windows of the training persons, whatever became of them. Labs and drugs are chosen from these.
-- Reads: work.risk_members, work.risk_person_splits
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.

SELECT
  t6.person_key,
  t6.observation_start,
  t6.observation_end
FROM (
  SELECT
    *
  FROM work.risk_members AS risk_members
  WHERE
    risk_members.number = (
      SELECT
        MIN(risk_members.number) AS "Min(number)"
      FROM work.risk_members AS risk_members
    )
) AS t6
INNER JOIN (
  SELECT
    *
  FROM work.risk_person_splits AS risk_person_splits
  WHERE
    risk_person_splits.split = 'train'
) AS t4
  ON t6.person_key = t4.person_key
