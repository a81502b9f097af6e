-- risk.instances: view, version 2, compiled from models/risk/instances.py
-- One row for each person and window: an observation, a buffer, and the target window. Windows are half-open.
-- Reads: work.risk_instances, work.risk_splits
--   person_id [TEXT] The person's id, exactly as given.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   split [TEXT] train, validation or test. A person is in one only.
--   number [INT] The window's place among the rolling windows, from 1.

SELECT
  risk_instances.person_id,
  risk_instances.observation_start,
  risk_instances.observation_end,
  risk_instances.target_start,
  risk_instances.target_end,
  risk_splits.split,
  risk_instances.number
FROM work.risk_instances
INNER JOIN work.risk_splits ON risk_instances.instance_key = risk_splits.instance_key
