-- work.risk_rates: view, version 1, compiled from models/risk/fairness.py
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
  t1.outcome,
  t1.model,
  t1.attribute,
  t1.group_name,
  t1.reference,
  t1.step,
  t1.threshold,
  t1.stated,
  t1.metric,
  t1.numerator,
  t1.denominator,
  t1.numerator / NULLIF(t1.denominator, 0) AS value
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
        confusion.true_positives,
        confusion.false_positives,
        confusion.true_positives,
        confusion.true_positives + confusion.false_positives,
        confusion.true_positives + confusion.true_negatives
      ] AS BIGINT[])
    ) AS numerator,
    UNNEST(
      CAST([
        confusion.true_positives + confusion.false_negatives,
        confusion.false_positives + confusion.true_negatives,
        confusion.true_positives + confusion.false_positives,
        confusion.true_positives + confusion.false_positives + confusion.false_negatives + confusion.true_negatives,
        confusion.true_positives + confusion.false_positives + confusion.false_negatives + confusion.true_negatives
      ] AS BIGINT[])
    ) AS denominator
  FROM risk.confusion AS confusion
) AS t1
