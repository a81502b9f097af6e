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

SELECT
  COALESCE(t5.outcome, t5.outcome_right) AS outcome,
  COALESCE(t5.model, t5.model_right) AS model,
  t5.threshold,
  t5.true_positives,
  t5.false_positives,
  t5.false_negatives,
  t5.true_negatives,
  t5.true_positive_rate,
  t5.false_positive_rate,
  t5."precision",
  COALESCE(t5.step, t5.step_right) AS step,
  COALESCE(t5.event_keys, []) AS event_keys,
  COALESCE(t5.other_keys, []) AS other_keys
FROM (
  SELECT
    t4.outcome,
    t4.model,
    t4.threshold,
    t4.true_positives,
    t4.false_positives,
    t4.false_negatives,
    t4.true_negatives,
    t4.true_positive_rate,
    t4.false_positive_rate,
    t4."precision",
    t4.step,
    risk_roc_persons.outcome AS outcome_right,
    risk_roc_persons.model AS model_right,
    risk_roc_persons.step AS step_right,
    risk_roc_persons.event_keys,
    risk_roc_persons.other_keys
  FROM (
    SELECT
      roc.outcome,
      roc.model,
      roc.threshold,
      roc.true_positives,
      roc.false_positives,
      roc.false_negatives,
      roc.true_negatives,
      roc.true_positive_rate,
      roc.false_positive_rate,
      roc."precision",
      (
        ROW_NUMBER() OVER (
          PARTITION BY roc.outcome, roc.model
          ORDER BY roc.threshold ASC
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) - 1
      ) + 1 AS step
    FROM risk.roc AS roc
  ) AS t4
  FULL OUTER JOIN work.risk_roc_persons AS risk_roc_persons
    ON t4.outcome = risk_roc_persons.outcome
    AND t4.model = risk_roc_persons.model
    AND t4.step = risk_roc_persons.step
) AS t5
