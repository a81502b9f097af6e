-- risk.fairness_by_threshold: table, version 1, compiled from models/risk/fairness.py
-- Each group's metrics against the reference group's, on the test instances, at every threshold.
-- Reads: settings.risk_fairness, work.risk_limits, work.risk_rates
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   step [INT] The threshold's place among the outcome's thresholds, from 1 for the lowest.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
--   stated [BOOLEAN] Whether this is the study's threshold. By default that is the event rate in training.
--   metric [TEXT] true_positive_rate, false_positive_rate, positive_predictive_value, statistical_parity or accuracy.
--   numerator [BIGINT] The group's test instances that the metric counts.
--   denominator [BIGINT] The group's test instances that the metric divides by.
--   value [DOUBLE] The metric in the group; null if there is nothing to divide by.
--   reference_group [TEXT] The group that this one is compared with: men for sex, else the largest group.
--   reference_numerator [BIGINT] The reference group's test instances that the metric counts.
--   reference_denominator [BIGINT] The reference group's test instances that the metric divides by.
--   reference_value [DOUBLE] The metric in the reference group.
--   ratio [DOUBLE] The group's metric over the reference group's; null if that is 0.
--   lower [DOUBLE] Lower 95% limit, from resampling persons.
--   upper [DOUBLE] Upper 95% limit, from resampling persons.
--   epsilon [DOUBLE] Fairness ratios should lie between this and its reciprocal.
--   verdict [TEXT] flagged if the ratio's limits lie wholly outside epsilon to 1 / epsilon, within if they lie wholly inside, and otherwise inconclusive.
--   flagged [BOOLEAN] Whether the verdict is flagged.

SELECT
  t11.outcome,
  t11.model,
  t11.attribute,
  t11.group_name,
  t11.step,
  t11.threshold,
  t11.stated,
  t11.metric,
  t11.numerator,
  t11.denominator,
  t11.value,
  t11.reference_group,
  t11.reference_numerator,
  t11.reference_denominator,
  t11.reference_value,
  t11.value / NULLIF(t11.reference_value, 0) AS ratio,
  CASE
    WHEN (
      t11.value IS NOT NULL
    )
    AND (
      t11.reference_value IS NOT NULL
    )
    AND (
      (
        t11.value + t11.reference_value
      ) > 0
    )
    THEN risk_limits.lower
    ELSE NULL
  END AS lower,
  CASE
    WHEN (
      t11.value IS NOT NULL
    )
    AND (
      t11.reference_value IS NOT NULL
    )
    AND (
      (
        t11.value + t11.reference_value
      ) > 0
    )
    THEN risk_limits.upper
    ELSE NULL
  END AS upper,
  risk_fairness.epsilon,
  CASE
    WHEN COALESCE(
      (
        t11.value IS NOT NULL
      )
      AND (
        t11.reference_value IS NOT NULL
      )
      AND (
        (
          t11.value + t11.reference_value
        ) > 0
      )
      AND (
        (
          risk_limits.upper < risk_fairness.epsilon
        )
        OR (
          risk_limits.lower > (
            1 / risk_fairness.epsilon
          )
        )
      ),
      FALSE
    )
    THEN 'flagged'
    WHEN (
      t11.value IS NOT NULL
    )
    AND (
      t11.reference_value IS NOT NULL
    )
    AND (
      (
        t11.value + t11.reference_value
      ) > 0
    )
    AND (
      risk_limits.lower > risk_fairness.epsilon
    )
    AND (
      risk_limits.upper < (
        1 / risk_fairness.epsilon
      )
    )
    THEN 'within'
    ELSE 'inconclusive'
  END AS verdict,
  COALESCE(
    (
      t11.value IS NOT NULL
    )
    AND (
      t11.reference_value IS NOT NULL
    )
    AND (
      (
        t11.value + t11.reference_value
      ) > 0
    )
    AND (
      (
        risk_limits.upper < risk_fairness.epsilon
      )
      OR (
        risk_limits.lower > (
          1 / risk_fairness.epsilon
        )
      )
    ),
    FALSE
  ) AS flagged
FROM (
  SELECT
    t9.*
    EXCLUDE (reference)
  FROM (
    SELECT
      t8.outcome,
      t8.model,
      t8.attribute,
      t8.group_name,
      t8.reference,
      t8.step,
      t8.threshold,
      t8.stated,
      t8.metric,
      t8.numerator,
      t8.denominator,
      t8.value,
      t7.reference_group,
      t7.reference_numerator,
      t7.reference_denominator,
      t7.reference_value
    FROM (
      SELECT
        *
      FROM work.risk_rates AS risk_rates
      WHERE
        NOT (
          risk_rates.reference
        )
    ) AS t8
    INNER JOIN (
      SELECT
        risk_rates.outcome,
        risk_rates.model,
        risk_rates.attribute,
        risk_rates.step,
        risk_rates.metric,
        risk_rates.group_name AS reference_group,
        risk_rates.numerator AS reference_numerator,
        risk_rates.denominator AS reference_denominator,
        risk_rates.value AS reference_value
      FROM work.risk_rates AS risk_rates
      WHERE
        risk_rates.reference
    ) AS t7
      ON t8.outcome = t7.outcome
      AND t8.model = t7.model
      AND t8.attribute = t7.attribute
      AND t8.step = t7.step
      AND t8.metric = t7.metric
  ) AS t9
) AS t11
LEFT OUTER JOIN work.risk_limits AS risk_limits
  ON t11.outcome = risk_limits.outcome
  AND t11.model = risk_limits.model
  AND t11.attribute = risk_limits.attribute
  AND t11.step = risk_limits.step
  AND t11.metric = risk_limits.metric
  AND t11.group_name = risk_limits.group_name
CROSS JOIN settings.risk_fairness AS risk_fairness
