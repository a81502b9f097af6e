-- risk.roc: table, version 1, compiled from models/risk/results.py
-- The ROC and precision-recall curves on the test instances, at each percentile of risk.
-- Reads: work.risk_tests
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

SELECT
  t2.outcome,
  t2.model,
  t2.threshold,
  t2.true_positives,
  t2.false_positives,
  t2.false_negatives,
  t2.true_negatives,
  t2.true_positives / (
    t2.true_positives + t2.false_negatives
  ) AS true_positive_rate,
  t2.false_positives / (
    t2.false_positives + t2.true_negatives
  ) AS false_positive_rate,
  t2.true_positives / (
    t2.true_positives + t2.false_positives
  ) AS "precision"
FROM (
  SELECT
    t1.outcome,
    t1.model,
    t1.threshold,
    SUM(t1.events) OVER (
      PARTITION BY t1.outcome, t1.model
      ORDER BY t1.step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS true_positives,
    SUM(t1.others) OVER (
      PARTITION BY t1.outcome, t1.model
      ORDER BY t1.step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS false_positives,
    SUM(t1.events) OVER (
      PARTITION BY t1.outcome, t1.model
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - SUM(t1.events) OVER (
      PARTITION BY t1.outcome, t1.model
      ORDER BY t1.step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS false_negatives,
    SUM(t1.others) OVER (
      PARTITION BY t1.outcome, t1.model
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - SUM(t1.others) OVER (
      PARTITION BY t1.outcome, t1.model
      ORDER BY t1.step DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS true_negatives
  FROM (
    SELECT
      risk_tests.outcome,
      risk_tests.model,
      CAST(CASE
        WHEN CAST(FLOOR(risk_tests.below * 100) AS BIGINT) IS NULL
        THEN CAST(FLOOR(risk_tests.below * 100) AS BIGINT)
        ELSE LEAST(99, CAST(FLOOR(risk_tests.below * 100) AS BIGINT))
      END + 1 AS INT) AS step,
      MIN(risk_tests.risk) AS threshold,
      SUM(risk_tests.label) AS events,
      SUM(1 - risk_tests.label) AS others
    FROM work.risk_tests AS risk_tests
    GROUP BY
      1,
      2,
      3
  ) AS t1
) AS t2
