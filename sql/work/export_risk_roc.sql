-- work.export_risk_roc: view, version 1, compiled from models/risk/exports.py
-- The curve's steps, with the persons behind each cell.
-- Reads: risk.roc, work.risk_test_persons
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
--   true_positive_persons [BIGINT] The persons behind that cell.
--   true_negative_persons [BIGINT] The persons behind that cell.
--   false_positive_persons [BIGINT] The persons behind that cell.
--   false_negative_persons [BIGINT] The persons behind that cell.
--   step [BIGINT] The threshold's place, from 1.

WITH roc_by_precision AS (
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
    COUNT(*) FILTER(WHERE
      risk_test_persons.highest >= roc.threshold AND risk_test_persons.label = 1) AS true_positive_persons,
    COUNT(*) FILTER(WHERE
      risk_test_persons.lowest < roc.threshold
      AND NOT (risk_test_persons.label = 1)) AS true_negative_persons,
    COUNT(*) FILTER(WHERE
      risk_test_persons.highest >= roc.threshold
      AND NOT (risk_test_persons.label = 1)) AS false_positive_persons,
    COUNT(*) FILTER(WHERE
      risk_test_persons.lowest < roc.threshold AND risk_test_persons.label = 1) AS false_negative_persons
  FROM risk.roc
  INNER JOIN work.risk_test_persons
    ON roc.outcome = risk_test_persons.outcome AND roc.model = risk_test_persons.model
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
)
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
  true_positive_persons,
  true_negative_persons,
  false_positive_persons,
  false_negative_persons,
  ROW_NUMBER() OVER (
    PARTITION BY outcome, model
    ORDER BY threshold ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 + 1 AS step
FROM roc_by_precision
