-- work.risk_splits: portable table, version 2, compiled from models/risk/instances.py
-- The split of each instance. Split by time, only test instances have a label dated on or after the day.
-- Reads: settings.risk_split, work.risk_instances, work.risk_person_splits
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   split [TEXT] train, validation or test. A person is in one only.

SELECT risk_instances.instance_key, risk_person_splits.split
FROM work.risk_instances
INNER JOIN work.risk_person_splits ON risk_instances.person_key = risk_person_splits.person_key
CROSS JOIN settings.risk_split
WHERE
  risk_split.test_from IS NULL
  OR CASE
    WHEN risk_person_splits.split = 'test' THEN risk_instances.observation_end >= risk_split.test_from
    ELSE risk_instances.target_end <= risk_split.test_from
  END
