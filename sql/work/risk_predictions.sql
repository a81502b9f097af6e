-- work.risk_predictions: view, version 2, compiled from models/risk/results.py
-- Each risk beside its label, on integer keys.
-- Reads: work.risk_labels, work.risk_scores
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   instance_key [INT] The instance's number in work.risk_instances.
--   risk [REAL] Calibrated probability that the outcome is recorded in the target window, if alive at its start.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   split [TEXT] train, validation or test. A person is in one only.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   censored [BOOLEAN] Whether coverage ends within the target window, before any outcome or death.
--   days [INT] Days of the target window up to and including the outcome, the death or the end of coverage.
--   clear_days [INT] Days after the observation that the person got through alive, covered and without the outcome.
--   weight [DOUBLE] How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored.

SELECT
  risk_scores.outcome,
  risk_scores.model,
  risk_scores.instance_key,
  risk_scores.risk,
  risk_labels.person_key,
  risk_labels.split,
  risk_labels.prior_outcome,
  risk_labels.label,
  risk_labels.censored,
  risk_labels.days,
  risk_labels.clear_days,
  risk_labels.weight
FROM work.risk_scores
INNER JOIN work.risk_labels
  ON risk_scores.outcome = risk_labels.outcome
  AND risk_scores.instance_key = risk_labels.instance_key
