-- risk.fairness_by_threshold: table, version 2, compiled from models/risk/fairness.py
-- Each group's metrics against the reference group's, on the test instances, at every threshold.
-- Reads: work.risk_ratios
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
--   verdict [TEXT] flagged if the ratio's limits lie wholly outside epsilon to 1 / epsilon, within if they lie wholly inside, and otherwise inconclusive. A model that is not clearly better than chance is never flagged.
--   flagged [BOOLEAN] Whether the verdict is flagged.
--   reason [TEXT] Why the verdict is inconclusive; null if it is not.

WITH risk_ratios_with_reason AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name,
    step,
    threshold,
    stated,
    metric,
    numerator,
    denominator,
    value,
    reference_group,
    reference_numerator,
    reference_denominator,
    reference_value,
    ratio,
    lower,
    upper,
    epsilon,
    ranks,
    CASE
      WHEN COALESCE(upper < epsilon OR lower > 1 / epsilon, FALSE) AND ranks THEN 'flagged'
      WHEN lower > epsilon AND upper < 1 / epsilon THEN 'within'
      ELSE 'inconclusive'
    END AS verdict,
    COALESCE(upper < epsilon OR lower > 1 / epsilon, FALSE) AND ranks AS flagged,
    CASE
      WHEN ratio IS NULL THEN 'the ratio is undefined'
      WHEN COALESCE(upper < epsilon OR lower > 1 / epsilon, FALSE) AND NOT ranks THEN 'the model is not clearly better than chance'
      WHEN NOT COALESCE(upper < epsilon OR lower > 1 / epsilon, FALSE)
      AND NOT (lower > epsilon AND upper < 1 / epsilon) THEN 'the limits cross a bound'
    END AS reason
  FROM work.risk_ratios
)
SELECT risk_ratios_with_reason.* EXCLUDE (ranks)
FROM risk_ratios_with_reason
