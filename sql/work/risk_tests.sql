-- work.risk_tests: table, version 2, compiled from models/risk/results.py
-- The predictions for the test instances, ranked.
-- Reads: work.risk_predictions
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   instance_key [INT] The instance's number in work.risk_instances.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.
--   weight [DOUBLE] How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored.
--   risk [REAL] Calibrated probability that the outcome is recorded in the target window, if alive at its start.
--   below [REAL] Share of the model's test instances that have a lower risk.

SELECT
  outcome,
  model,
  instance_key,
  person_key,
  label,
  prior_outcome,
  weight,
  risk,
  CAST((
    RANK() OVER (
      PARTITION BY outcome, model
      ORDER BY risk ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1
  ) / COUNT(risk) OVER (
    PARTITION BY outcome, model
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS REAL) AS below
FROM work.risk_predictions
WHERE split = 'test'
