-- work.risk_splits: portable table, version 2, compiled from models/risk/instances.py
-- The split of each instance. A split by time leaves out the instances on the wrong side of its date.
-- Reads: settings.risk_split, work.risk_instances, work.risk_person_splits
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   split [TEXT] train, validation or test. A person is in one only.

SELECT
  t6.instance_key,
  t6.split
FROM (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.person_id,
    risk_instances.number,
    risk_instances.observation_start,
    risk_instances.observation_end,
    risk_instances.target_start,
    risk_instances.target_end,
    risk_instances.since,
    risk_instances.covered,
    risk_instances.followed,
    risk_person_splits.split,
    risk_split.test_from,
    risk_split.seed,
    risk_split.train_below,
    risk_split.validation_below,
    risk_split.late_entrants
  FROM work.risk_instances AS risk_instances
  INNER JOIN work.risk_person_splits AS risk_person_splits
    ON risk_instances.person_key = risk_person_splits.person_key
  CROSS JOIN settings.risk_split AS risk_split
) AS t6
WHERE
  (
    t6.test_from IS NULL
  )
  OR (
    (
      t6.split = 'test'
    ) = (
      t6.observation_end >= t6.test_from
    )
  )
