-- work.export_risk_fairness: view, version 1, compiled from models/risk/exports.py
-- The fairness ratios, with the cells of both groups.
-- Reads: risk.fairness, work.export_risk_confusion
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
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
--   true_positives [BIGINT] Test instances with the outcome and a risk of at least the threshold.
--   true_negatives [BIGINT] Test instances without the outcome and with a risk below the threshold.
--   false_positives [BIGINT] Test instances without the outcome and with a risk of at least the threshold.
--   false_negatives [BIGINT] Test instances with the outcome and a risk below the threshold.
--   true_positive_persons [BIGINT] Test persons behind true_positives.
--   true_negative_persons [BIGINT] Test persons behind true_negatives.
--   false_positive_persons [BIGINT] Test persons behind false_positives.
--   false_negative_persons [BIGINT] Test persons behind false_negatives.
--   persons [BIGINT] Test persons.
--   reference_true_positives [BIGINT] The reference group's true_positives.
--   reference_true_negatives [BIGINT] The reference group's true_negatives.
--   reference_false_positives [BIGINT] The reference group's false_positives.
--   reference_false_negatives [BIGINT] The reference group's false_negatives.
--   reference_true_positive_persons [BIGINT] The reference group's true_positive_persons.
--   reference_true_negative_persons [BIGINT] The reference group's true_negative_persons.
--   reference_false_positive_persons [BIGINT] The reference group's false_positive_persons.
--   reference_false_negative_persons [BIGINT] The reference group's false_negative_persons.
--   reference_persons [BIGINT] The reference group's persons.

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
  export_risk_confusion.true_positives,
  export_risk_confusion.true_negatives,
  export_risk_confusion.false_positives,
  export_risk_confusion.false_negatives,
  export_risk_confusion.true_positive_persons,
  export_risk_confusion.true_negative_persons,
  export_risk_confusion.false_positive_persons,
  export_risk_confusion.false_negative_persons,
  export_risk_confusion.persons,
  export_risk_confusion_2.true_positives AS reference_true_positives,
  export_risk_confusion_2.true_negatives AS reference_true_negatives,
  export_risk_confusion_2.false_positives AS reference_false_positives,
  export_risk_confusion_2.false_negatives AS reference_false_negatives,
  export_risk_confusion_2.true_positive_persons AS reference_true_positive_persons,
  export_risk_confusion_2.true_negative_persons AS reference_true_negative_persons,
  export_risk_confusion_2.false_positive_persons AS reference_false_positive_persons,
  export_risk_confusion_2.false_negative_persons AS reference_false_negative_persons,
  export_risk_confusion_2.persons AS reference_persons
FROM risk.fairness
INNER JOIN work.export_risk_confusion
  ON fairness.outcome = export_risk_confusion.outcome
  AND fairness.model = export_risk_confusion.model
  AND fairness.attribute = export_risk_confusion.attribute
  AND fairness.group_name = export_risk_confusion.group_name
INNER JOIN work.export_risk_confusion AS export_risk_confusion_2
  ON fairness.outcome = export_risk_confusion_2.outcome
  AND fairness.model = export_risk_confusion_2.model
  AND fairness.attribute = export_risk_confusion_2.attribute
  AND fairness.reference_group = export_risk_confusion_2.group_name
