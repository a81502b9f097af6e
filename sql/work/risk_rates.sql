-- work.risk_rates: view, version 1, compiled from models/risk_fairness.py
-- The five metrics of each group at each threshold.
-- Reads: risk.confusion
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.
--   step [INT] The threshold's place among the outcome's thresholds, from 1 for the lowest.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
--   stated [BOOLEAN] Whether this is the study's threshold. By default that is the event rate in training.
--   metric [TEXT] true_positive_rate, false_positive_rate, positive_predictive_value, statistical_parity or accuracy.
--   numerator [BIGINT] The group's test instances that the metric counts.
--   denominator [BIGINT] The group's test instances that the metric divides by.
--   value [DOUBLE] The metric in the group; null if there is nothing to divide by.

SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      confusion.outcome,
      confusion.model,
      confusion.attribute,
      confusion.group_name,
      confusion.reference,
      confusion.step,
      confusion.threshold,
      confusion.stated,
      'positive_predictive_value' AS metric,
      confusion.true_positives AS numerator,
      confusion.true_positives + confusion.false_positives AS denominator,
      confusion.true_positives / NULLIF(confusion.true_positives + confusion.false_positives, 0) AS value
    FROM risk.confusion AS confusion
  ) AS t1
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      confusion.outcome,
      confusion.model,
      confusion.attribute,
      confusion.group_name,
      confusion.reference,
      confusion.step,
      confusion.threshold,
      confusion.stated,
      'statistical_parity' AS metric,
      confusion.true_positives + confusion.false_positives AS numerator,
      confusion.true_positives + confusion.false_positives + confusion.false_negatives + confusion.true_negatives AS denominator,
      (
        confusion.true_positives + confusion.false_positives
      ) / NULLIF(
        confusion.true_positives + confusion.false_positives + confusion.false_negatives + confusion.true_negatives,
        0
      ) AS value
    FROM risk.confusion AS confusion
  ) AS t5
) AS t7
UNION ALL
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      confusion.outcome,
      confusion.model,
      confusion.attribute,
      confusion.group_name,
      confusion.reference,
      confusion.step,
      confusion.threshold,
      confusion.stated,
      'accuracy' AS metric,
      confusion.true_positives + confusion.true_negatives AS numerator,
      confusion.true_positives + confusion.false_positives + confusion.false_negatives + confusion.true_negatives AS denominator,
      (
        confusion.true_positives + confusion.true_negatives
      ) / NULLIF(
        confusion.true_positives + confusion.false_positives + confusion.false_negatives + confusion.true_negatives,
        0
      ) AS value
    FROM risk.confusion AS confusion
  ) AS t6
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        confusion.outcome,
        confusion.model,
        confusion.attribute,
        confusion.group_name,
        confusion.reference,
        confusion.step,
        confusion.threshold,
        confusion.stated,
        'true_positive_rate' AS metric,
        confusion.true_positives AS numerator,
        confusion.true_positives + confusion.false_negatives AS denominator,
        confusion.true_positives / NULLIF(confusion.true_positives + confusion.false_negatives, 0) AS value
      FROM risk.confusion AS confusion
    ) AS t3
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        confusion.outcome,
        confusion.model,
        confusion.attribute,
        confusion.group_name,
        confusion.reference,
        confusion.step,
        confusion.threshold,
        confusion.stated,
        'false_positive_rate' AS metric,
        confusion.false_positives AS numerator,
        confusion.false_positives + confusion.true_negatives AS denominator,
        confusion.false_positives / NULLIF(confusion.false_positives + confusion.true_negatives, 0) AS value
      FROM risk.confusion AS confusion
    ) AS t2
  ) AS t4
) AS t8
