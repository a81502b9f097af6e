-- work.export_risk_roc: view, version 1, compiled from models/risk/exports.py
-- The curve's steps, with their persons.
-- Reads: risk.roc, work.risk_roc_persons
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   threshold [REAL] Instances with at least this risk count as positive.
--   true_positives [BIGINT] Test instances with the outcome and at least this risk.
--   false_positives [BIGINT] Test instances without the outcome and with at least this risk.
--   false_negatives [BIGINT] Test instances with the outcome and a lower risk.
--   true_negatives [BIGINT] Test instances without the outcome and with a lower risk.
--   true_positive_rate [DOUBLE] Share of the instances with the outcome that count as positive; also called recall.
--   false_positive_rate [DOUBLE] Share of the instances without the outcome that count as positive.
--   precision [DOUBLE] Share of the positives that have the outcome.
--   step [BIGINT] The threshold's place, from 1. Step 0 has the persons below the first.
--   event_keys [BIGINT[]] The first min_count persons with the outcome in this stretch of the curve.
--   other_keys [BIGINT[]] The first min_count persons without it.

WITH roc_with_step AS (
  SELECT
    outcome,
    model,
    threshold,
    true_positives,
    false_positives,
    false_negatives,
    true_negatives,
    true_positive_rate,
    false_positive_rate,
    "precision",
    ROW_NUMBER() OVER (
      PARTITION BY outcome, model
      ORDER BY threshold ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 + 1 AS step
  FROM risk.roc
)
SELECT
  COALESCE(roc_with_step.outcome, risk_roc_persons.outcome) AS outcome,
  COALESCE(roc_with_step.model, risk_roc_persons.model) AS model,
  roc_with_step.threshold,
  roc_with_step.true_positives,
  roc_with_step.false_positives,
  roc_with_step.false_negatives,
  roc_with_step.true_negatives,
  roc_with_step.true_positive_rate,
  roc_with_step.false_positive_rate,
  roc_with_step."precision",
  COALESCE(roc_with_step.step, risk_roc_persons.step) AS step,
  COALESCE(risk_roc_persons.event_keys, []) AS event_keys,
  COALESCE(risk_roc_persons.other_keys, []) AS other_keys
FROM roc_with_step
FULL OUTER JOIN work.risk_roc_persons
  ON roc_with_step.outcome = risk_roc_persons.outcome
  AND roc_with_step.model = risk_roc_persons.model
  AND roc_with_step.step = risk_roc_persons.step
