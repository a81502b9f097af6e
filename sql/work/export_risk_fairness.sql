-- work.export_risk_fairness: view, version 1, compiled from models/risk/exports.py
-- The fairness ratios, with the persons of both groups.
-- Reads: risk.fairness, work.export_risk_confusion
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
--   persons [BIGINT] Test persons.
--   reference_persons [BIGINT] The reference group's persons.
--   fewest [BIGINT] The fewest persons in a cell that the metric uses.

WITH export_risk_confusion_with_others AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name,
    persons,
    LEAST(true_positive_persons, false_negative_persons) AS events,
    LEAST(true_negative_persons, false_positive_persons) AS others
  FROM work.export_risk_confusion
),
export_risk_confusion_with_reference_others AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name AS reference_group,
    persons AS reference_persons,
    LEAST(true_positive_persons, false_negative_persons) AS reference_events,
    LEAST(true_negative_persons, false_positive_persons) AS reference_others
  FROM work.export_risk_confusion
),
fairness_with_fewest AS (
  SELECT
    fairness.outcome,
    fairness.model,
    fairness.attribute,
    fairness.group_name,
    fairness.threshold,
    fairness.metric,
    fairness.numerator,
    fairness.denominator,
    fairness.value,
    fairness.reference_group,
    fairness.reference_numerator,
    fairness.reference_denominator,
    fairness.reference_value,
    fairness.ratio,
    fairness.lower,
    fairness.upper,
    fairness.epsilon,
    fairness.verdict,
    fairness.flagged,
    fairness.reason,
    export_risk_confusion_with_others.persons,
    export_risk_confusion_with_others.events,
    export_risk_confusion_with_others.others,
    export_risk_confusion_with_reference_others.reference_persons,
    export_risk_confusion_with_reference_others.reference_events,
    export_risk_confusion_with_reference_others.reference_others,
    CASE fairness.metric
      WHEN 'true_positive_rate' THEN LEAST(
        export_risk_confusion_with_others.events,
        export_risk_confusion_with_reference_others.reference_events
      )
      WHEN 'false_positive_rate' THEN LEAST(
        export_risk_confusion_with_others.others,
        export_risk_confusion_with_reference_others.reference_others
      )
      ELSE LEAST(
        LEAST(
          export_risk_confusion_with_others.events,
          export_risk_confusion_with_reference_others.reference_events
        ),
        LEAST(
          export_risk_confusion_with_others.others,
          export_risk_confusion_with_reference_others.reference_others
        )
      )
    END AS fewest
  FROM risk.fairness
  INNER JOIN export_risk_confusion_with_others
    ON fairness.outcome = export_risk_confusion_with_others.outcome
    AND fairness.model = export_risk_confusion_with_others.model
    AND fairness.attribute = export_risk_confusion_with_others.attribute
    AND fairness.group_name = export_risk_confusion_with_others.group_name
  INNER JOIN export_risk_confusion_with_reference_others
    ON fairness.outcome = export_risk_confusion_with_reference_others.outcome
    AND fairness.model = export_risk_confusion_with_reference_others.model
    AND fairness.attribute = export_risk_confusion_with_reference_others.attribute
    AND fairness.reference_group = export_risk_confusion_with_reference_others.reference_group
)
SELECT fairness_with_fewest.* EXCLUDE (events, others, reference_events, reference_others)
FROM fairness_with_fewest
