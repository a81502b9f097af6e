-- work.risk_confusion: table, version 2, compiled from models/risk/fairness.py
-- The confusion matrix of each group at each threshold, in instances weighted for censoring, and in persons.
-- Reads: risk.thresholds, work.risk_tallies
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

SELECT
  risk_tallies.outcome,
  risk_tallies.model,
  risk_tallies.attribute,
  risk_tallies.group_name,
  risk_tallies.reference,
  thresholds.step,
  thresholds.threshold,
  thresholds.stated,
  SUM(
    CASE
      WHEN risk_tallies.label = 1
      AND risk_tallies.highest >= thresholds.step
      AND NOT risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS true_positives,
  SUM(
    CASE
      WHEN NOT (risk_tallies.label = 1)
      AND risk_tallies.highest >= thresholds.step
      AND NOT risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS false_positives,
  SUM(
    CASE
      WHEN risk_tallies.label = 1
      AND risk_tallies.lowest < thresholds.step
      AND NOT risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS false_negatives,
  SUM(
    CASE
      WHEN NOT (risk_tallies.label = 1)
      AND risk_tallies.lowest < thresholds.step
      AND NOT risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS true_negatives,
  CAST(SUM(
    CASE
      WHEN risk_tallies.label = 1
      AND risk_tallies.highest >= thresholds.step
      AND risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS BIGINT) AS true_positive_persons,
  CAST(SUM(
    CASE
      WHEN NOT (risk_tallies.label = 1)
      AND risk_tallies.highest >= thresholds.step
      AND risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS BIGINT) AS false_positive_persons,
  CAST(SUM(
    CASE
      WHEN risk_tallies.label = 1
      AND risk_tallies.lowest < thresholds.step
      AND risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS BIGINT) AS false_negative_persons,
  CAST(SUM(
    CASE
      WHEN NOT (risk_tallies.label = 1)
      AND risk_tallies.lowest < thresholds.step
      AND risk_tallies.of_persons THEN risk_tallies.n
      ELSE 0
    END
  ) AS BIGINT) AS true_negative_persons
FROM work.risk_tallies
INNER JOIN risk.thresholds ON risk_tallies.outcome = thresholds.outcome
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
