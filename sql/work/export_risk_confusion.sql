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
--   true_positives [BIGINT] Test instances with the outcome and a risk of at least the threshold.
--   false_positives [BIGINT] Test instances without the outcome and with a risk of at least the threshold.
--   false_negatives [BIGINT] Test instances with the outcome and a risk below the threshold.
--   true_negatives [BIGINT] Test instances without the outcome and with a risk below the threshold.
--   true_positive_persons [BIGINT] Test persons behind true_positives.
--   false_positive_persons [BIGINT] Test persons behind false_positives.
--   false_negative_persons [BIGINT] Test persons behind false_negatives.
--   true_negative_persons [BIGINT] Test persons behind true_negatives.
--   persons [BIGINT] Test persons.

SELECT
  t4.outcome,
  t4.model,
  t4.attribute,
  t4.group_name,
  t4.reference,
  t4.step,
  t4.threshold,
  t4.stated,
  t4.true_positives,
  t4.false_positives,
  t4.false_negatives,
  t4.true_negatives,
  t4.true_positive_persons,
  t4.false_positive_persons,
  t4.false_negative_persons,
  t4.true_negative_persons,
  t5.persons
FROM (
  SELECT
    *
  FROM risk.confusion AS confusion
  WHERE
    confusion.stated
) AS t4
INNER JOIN (
  SELECT
    group_calibration.outcome,
    group_calibration.model,
    group_calibration.attribute,
    group_calibration.group_name,
    group_calibration.persons
  FROM risk.group_calibration AS group_calibration
) AS t5
  ON t4.outcome = t5.outcome
  AND t4.model = t5.model
  AND t4.attribute = t5.attribute
  AND t4.group_name = t5.group_name
