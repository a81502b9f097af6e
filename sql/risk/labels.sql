-- risk.labels: view, version 2, compiled from models/risk/instances.py
-- Whether each outcome is recorded in each instance's target window, and whether it was before.
-- Reads: work.risk_all_labels, work.risk_instances
--   outcome [TEXT] The outcome's name.
--   person_id [TEXT] The person's id, exactly as given.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   split [TEXT] train, validation or test. A person is in one only.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0, also after a death without it.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.
--   used [BOOLEAN] Whether the outcome's models are fitted, tuned or tested on the instance.

SELECT
  risk_all_labels.outcome,
  risk_instances.person_id,
  risk_instances.observation_end,
  risk_all_labels.split,
  risk_all_labels.label,
  risk_all_labels.prior_outcome,
  NOT (risk_all_labels.outcome_free AND risk_all_labels.prior_outcome) AS used
FROM work.risk_all_labels
INNER JOIN work.risk_instances ON risk_all_labels.instance_key = risk_instances.instance_key
