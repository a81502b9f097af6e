-- work.risk_rates: view, version 2, compiled from models/risk/fairness.py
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
--   numerator [DOUBLE] The group's test instances that the metric counts.
--   denominator [DOUBLE] The group's test instances that the metric divides by.
--   value [DOUBLE] The metric in the group; null if there is nothing to divide by.

WITH confusion_with_denominator AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name,
    reference,
    step,
    threshold,
    stated,
    UNNEST(
      CAST([
        'true_positive_rate',
        'false_positive_rate',
        'positive_predictive_value',
        'statistical_parity',
        'accuracy'
      ] AS TEXT[])
    ) AS metric,
    UNNEST(
      CAST([
        true_positives,
        false_positives,
        true_positives,
        true_positives + false_positives,
        true_positives + true_negatives
      ] AS DOUBLE[])
    ) AS numerator,
    UNNEST(
      CAST([
        true_positives + false_negatives,
        false_positives + true_negatives,
        true_positives + false_positives,
        true_positives + false_positives + false_negatives + true_negatives,
        true_positives + false_positives + false_negatives + true_negatives
      ] AS DOUBLE[])
    ) AS denominator
  FROM risk.confusion
)
SELECT
  outcome,
  model,
  attribute,
  group_name,
  reference,
  step,
  threshold,
  stated,
  metric,
  numerator,
  denominator,
  numerator / NULLIF(denominator, 0) AS value
FROM confusion_with_denominator
