-- work.risk_first_instances: table, version 1, compiled from models/risk/profile.py
-- Each person's first instance.
-- Reads: work.risk_instances, work.risk_splits
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   split [TEXT] train, validation or test. A person is in one only.
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.

SELECT risk_instances.person_key, risk_splits.split, MIN(risk_instances.instance_key) AS instance_key
FROM work.risk_instances
INNER JOIN work.risk_splits ON risk_instances.instance_key = risk_splits.instance_key
GROUP BY 1, 2
