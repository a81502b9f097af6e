-- risk.fairness: view, version 2, compiled from models/risk/fairness.py
-- Each group's metrics against the reference group's, on the test instances, at the study's threshold.
-- Reads: risk.fairness_by_threshold
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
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

WITH fairness_by_threshold_filtered AS (
  SELECT *
  FROM risk.fairness_by_threshold
  WHERE stated
)
SELECT fairness_by_threshold_filtered.* EXCLUDE (stated, step)
FROM fairness_by_threshold_filtered
