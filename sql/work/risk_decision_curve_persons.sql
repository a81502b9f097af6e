-- work.risk_decision_curve_persons: view, version 1, compiled from models/risk/exports.py
-- The persons from each threshold of the curve up to the next.
-- Reads: risk.decision_curve, work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   step [INT] The threshold's place, from 1. Step 0 has the persons below the first.
--   event_keys [BIGINT[]] The first min_count persons with the outcome in this stretch of the curve.
--   other_keys [BIGINT[]] The first min_count persons without it.

WITH decision_curve_by_reach AS (
  SELECT outcome, model, threshold AS reach, MAX(step) AS step
  FROM risk.decision_curve
  WHERE true_positives > 0
  GROUP BY 1, 2, 3
),
risk_tests_with_step AS (
  SELECT DISTINCT
    risk_tests.outcome,
    risk_tests.model,
    COALESCE(decision_curve_by_reach.step, 0) AS step,
    risk_tests.label,
    risk_tests.person_key
  FROM work.risk_tests
  ASOF LEFT JOIN decision_curve_by_reach
    ON risk_tests.risk >= decision_curve_by_reach.reach
    AND risk_tests.outcome = decision_curve_by_reach.outcome
    AND risk_tests.model = decision_curve_by_reach.model
)
SELECT
  outcome,
  model,
  step,
  MIN(person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE
    label = 1) AS event_keys,
  MIN(person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE label = 0) AS other_keys
FROM risk_tests_with_step
GROUP BY 1, 2, 3
