-- risk.confusion: view, version 2, compiled from models/risk/fairness.py
-- The confusion matrix of each group of test instances at each threshold. Instances are weighted for censoring.
-- Reads: work.risk_confusion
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

SELECT *
FROM work.risk_confusion
WHERE attribute <> ''
