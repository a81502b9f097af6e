-- work.export_risk_confusion: view, version 1, compiled from models/risk/exports.py
-- Each group's confusion matrix at the study's threshold, with its persons.
-- Reads: risk.confusion, risk.group_calibration
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.
--   step [INT] The threshold's place among the outcome's thresholds, from 1 for the lowest.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
--   stated [BOOLEAN] Whether this is the study's threshold. By default that is the event rate in training.
--   true_positives [DOUBLE] Test instances with the outcome and a risk of at least the threshold.
--   false_positives [DOUBLE] Test instances without the outcome and with a risk of at least the threshold.
--   false_negatives [DOUBLE] Test instances with the outcome and a risk below the threshold.
--   true_negatives [DOUBLE] Test instances without the outcome and with a risk below the threshold.
--   true_positive_persons [BIGINT] Test persons behind true_positives.
--   false_positive_persons [BIGINT] Test persons behind false_positives.
--   false_negative_persons [BIGINT] Test persons behind false_negatives.
--   true_negative_persons [BIGINT] Test persons behind true_negatives.
--   persons [BIGINT] Test persons.

WITH confusion_filtered AS (
  SELECT *
  FROM risk.confusion
  WHERE stated
)
SELECT
  confusion_filtered.outcome,
  confusion_filtered.model,
  confusion_filtered.attribute,
  confusion_filtered.group_name,
  confusion_filtered.reference,
  confusion_filtered.step,
  confusion_filtered.threshold,
  confusion_filtered.stated,
  confusion_filtered.true_positives,
  confusion_filtered.false_positives,
  confusion_filtered.false_negatives,
  confusion_filtered.true_negatives,
  confusion_filtered.true_positive_persons,
  confusion_filtered.false_positive_persons,
  confusion_filtered.false_negative_persons,
  confusion_filtered.true_negative_persons,
  group_calibration.persons
FROM confusion_filtered
INNER JOIN risk.group_calibration
  ON confusion_filtered.outcome = group_calibration.outcome
  AND confusion_filtered.model = group_calibration.model
  AND confusion_filtered.attribute = group_calibration.attribute
  AND confusion_filtered.group_name = group_calibration.group_name
