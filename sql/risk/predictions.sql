-- risk.predictions: view, version 2, compiled from models/risk/results.py
-- Each model's calibrated risk for each instance. Judge a model on the test split only, and with the weights.
-- Reads: work.risk_instances, work.risk_predictions
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   person_id [TEXT] The person's id, exactly as given.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   split [TEXT] train, validation or test. A person is in one only.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   risk [REAL] Calibrated probability that the outcome is recorded in the target window, if alive at its start.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.
--   weight [DOUBLE] How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored.

SELECT
  risk_predictions.outcome,
  risk_predictions.model,
  risk_instances.person_id,
  risk_instances.observation_end,
  risk_predictions.split,
  risk_predictions.label,
  risk_predictions.risk,
  risk_predictions.prior_outcome,
  risk_predictions.weight
FROM work.risk_predictions
INNER JOIN work.risk_instances ON risk_predictions.instance_key = risk_instances.instance_key
