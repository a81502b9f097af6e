-- work.risk_ratios: view, version 1, compiled from models/risk/fairness.py
-- Each group's metrics over the reference group's, with their limits, at every threshold.
-- Reads: risk.metrics, settings.risk_fairness, work.risk_limits, work.risk_rates
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   step [INT] The threshold's place among the outcome's thresholds, from 1 for the lowest.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
--   stated [BOOLEAN] Whether this is the study's threshold. By default that is the event rate in training.
--   metric [TEXT] true_positive_rate, false_positive_rate, positive_predictive_value, statistical_parity or accuracy.
--   numerator [DOUBLE] The group's test instances that the metric counts.
--   denominator [DOUBLE] The group's test instances that the metric divides by.
--   value [DOUBLE] The metric in the group; null if there is nothing to divide by.
--   reference_group [TEXT] The group that this one is compared with: men for sex, else the largest group.
--   reference_numerator [DOUBLE] The reference group's test instances that the metric counts.
--   reference_denominator [DOUBLE] The reference group's test instances that the metric divides by.
--   reference_value [DOUBLE] The metric in the reference group.
--   ratio [DOUBLE] The group's metric over the reference group's; null if that is 0.
--   lower [DOUBLE] Lower 95% limit, from resampling persons.
--   upper [DOUBLE] Upper 95% limit, from resampling persons.
--   epsilon [DOUBLE] Fairness ratios should lie between this and its reciprocal.
--   ranks [BOOLEAN] Whether the model is clearly better than chance.

WITH reference_groups AS (
  SELECT
    outcome,
    model,
    attribute,
    step,
    metric,
    group_name AS reference_group,
    numerator AS reference_numerator,
    denominator AS reference_denominator,
    value AS reference_value
  FROM work.risk_rates
  WHERE reference
),
other_groups AS (
  SELECT *
  FROM work.risk_rates
  WHERE NOT reference
)
SELECT
  other_groups.outcome,
  other_groups.model,
  other_groups.attribute,
  other_groups.group_name,
  other_groups.step,
  other_groups.threshold,
  other_groups.stated,
  other_groups.metric,
  other_groups.numerator,
  other_groups.denominator,
  other_groups.value,
  reference_groups.reference_group,
  reference_groups.reference_numerator,
  reference_groups.reference_denominator,
  reference_groups.reference_value,
  other_groups.value / NULLIF(reference_groups.reference_value, 0) AS ratio,
  CASE
    WHEN other_groups.value / NULLIF(reference_groups.reference_value, 0) IS NOT NULL THEN LEAST(
      risk_limits.lower,
      other_groups.value / NULLIF(reference_groups.reference_value, 0)
    )
  END AS lower,
  CASE
    WHEN other_groups.value / NULLIF(reference_groups.reference_value, 0) IS NOT NULL THEN GREATEST(
      risk_limits.upper,
      other_groups.value / NULLIF(reference_groups.reference_value, 0)
    )
  END AS upper,
  risk_fairness.epsilon,
  COALESCE(metrics.auc_lower > 0.5, FALSE) AS ranks
FROM other_groups
INNER JOIN reference_groups
  ON other_groups.outcome = reference_groups.outcome
  AND other_groups.model = reference_groups.model
  AND other_groups.attribute = reference_groups.attribute
  AND other_groups.step = reference_groups.step
  AND other_groups.metric = reference_groups.metric
LEFT OUTER JOIN work.risk_limits
  ON other_groups.outcome = risk_limits.outcome
  AND other_groups.model = risk_limits.model
  AND other_groups.attribute = risk_limits.attribute
  AND other_groups.step = risk_limits.step
  AND other_groups.metric = risk_limits.metric
  AND other_groups.group_name = risk_limits.group_name
CROSS JOIN settings.risk_fairness
INNER JOIN risk.metrics ON other_groups.outcome = metrics.outcome AND other_groups.model = metrics.model
