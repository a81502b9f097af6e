-- risk.labels: view, version 2, compiled from models/risk/labels.py
-- Whether each outcome is recorded in each instance's target window, and whether it was before.
-- Reads: work.risk_all_labels, work.risk_instances, work.risk_weights
--   outcome [TEXT] The outcome's name.
--   person_id [TEXT] The person's id, exactly as given.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   split [TEXT] train, validation or test. A person is in one only.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.
--   used [BOOLEAN] Whether the outcome's models are for the instance.
--   censored [BOOLEAN] Whether coverage ends within the target window, before any outcome or death.
--   weight [DOUBLE] How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored. Null where it is not used.

SELECT
  risk_all_labels.outcome,
  risk_instances.person_id,
  risk_instances.observation_end,
  risk_all_labels.split,
  risk_all_labels.label,
  risk_all_labels.prior_outcome,
  risk_all_labels.used,
  risk_all_labels.censored,
  CASE WHEN risk_all_labels.used THEN COALESCE(risk_weights.weight, 1) END AS weight
FROM work.risk_all_labels
LEFT OUTER JOIN work.risk_weights
  ON risk_all_labels.outcome = risk_weights.outcome
  AND risk_all_labels.instance_key = risk_weights.instance_key
INNER JOIN work.risk_instances ON risk_all_labels.instance_key = risk_instances.instance_key
