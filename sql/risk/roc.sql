-- risk.roc: table, version 2, compiled from models/risk/results.py
-- The ROC and precision-recall curves on the test instances, at each percentile of risk. Cells are weighted.
-- Reads: work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   threshold [REAL] Instances with at least this risk count as positive.
--   true_positives [DOUBLE] Test instances with the outcome and at least this risk.
--   false_positives [DOUBLE] Test instances without the outcome and with at least this risk.
--   false_negatives [DOUBLE] Test instances with the outcome and a lower risk.
--   true_negatives [DOUBLE] Test instances without the outcome and with a lower risk.
--   true_positive_rate [DOUBLE] Share of the instances with the outcome that count as positive; also called recall.
--   false_positive_rate [DOUBLE] Share of the instances without the outcome that count as positive.
--   precision [DOUBLE] Share of the positives that have the outcome.

WITH risk_tests_by_step AS (
  SELECT
    outcome,
    model,
    CAST(CASE
      WHEN CAST(FLOOR(below * 100) AS BIGINT) IS NULL THEN CAST(FLOOR(below * 100) AS BIGINT)
      ELSE LEAST(99, CAST(FLOOR(below * 100) AS BIGINT))
    END + 1 AS INT) AS step,
    MIN(risk) AS threshold,
    SUM(label * weight) AS events,
    SUM((1 - label) * weight) AS others
  FROM work.risk_tests
  GROUP BY 1, 2, 3
),
risk_tests_with_true_negatives AS (
  SELECT
    outcome,
    model,
    threshold,
    SUM(events) OVER (
      PARTITION BY outcome, model
      ORDER BY step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS true_positives,
    SUM(others) OVER (
      PARTITION BY outcome, model
      ORDER BY step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS false_positives,
    SUM(events) OVER (
      PARTITION BY outcome, model
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - SUM(events) OVER (
      PARTITION BY outcome, model
      ORDER BY step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS false_negatives,
    SUM(others) OVER (
      PARTITION BY outcome, model
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - SUM(others) OVER (
      PARTITION BY outcome, model
      ORDER BY step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS true_negatives
  FROM risk_tests_by_step
)
SELECT
  outcome,
  model,
  threshold,
  true_positives,
  false_positives,
  false_negatives,
  true_negatives,
  true_positives / (true_positives + false_negatives) AS true_positive_rate,
  false_positives / (false_positives + true_negatives) AS false_positive_rate,
  true_positives / NULLIF(true_positives + false_positives, 0) AS "precision"
FROM risk_tests_with_true_negatives
