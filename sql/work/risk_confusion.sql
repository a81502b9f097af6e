-- work.risk_confusion: table, version 1, compiled from models/risk_fairness.py
-- The confusion matrix of each group at each threshold, in instances and in persons.
-- Reads: risk.thresholds, work.risk_test_steps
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

SELECT
  t10.outcome,
  t10.model,
  t10.attribute,
  t10.group_name,
  t10.reference,
  t10.step,
  t10.threshold,
  t10.stated,
  SUM(
    CASE
      WHEN (
        t10.label = 1
      )
      AND (
        t10.highest >= t10.step
      )
      AND NOT (
        t10.of_persons
      )
      THEN t10.n
      ELSE 0
    END
  ) AS true_positives,
  SUM(
    CASE
      WHEN NOT (
        t10.label = 1
      )
      AND (
        t10.highest >= t10.step
      )
      AND NOT (
        t10.of_persons
      )
      THEN t10.n
      ELSE 0
    END
  ) AS false_positives,
  SUM(
    CASE
      WHEN (
        t10.label = 1
      )
      AND (
        t10.lowest < t10.step
      )
      AND NOT (
        t10.of_persons
      )
      THEN t10.n
      ELSE 0
    END
  ) AS false_negatives,
  SUM(
    CASE
      WHEN NOT (
        t10.label = 1
      )
      AND (
        t10.lowest < t10.step
      )
      AND NOT (
        t10.of_persons
      )
      THEN t10.n
      ELSE 0
    END
  ) AS true_negatives,
  SUM(
    CASE
      WHEN (
        t10.label = 1
      )
      AND (
        t10.highest >= t10.step
      )
      AND t10.of_persons
      THEN t10.n
      ELSE 0
    END
  ) AS true_positive_persons,
  SUM(
    CASE
      WHEN NOT (
        t10.label = 1
      )
      AND (
        t10.highest >= t10.step
      )
      AND t10.of_persons
      THEN t10.n
      ELSE 0
    END
  ) AS false_positive_persons,
  SUM(
    CASE
      WHEN (
        t10.label = 1
      )
      AND (
        t10.lowest < t10.step
      )
      AND t10.of_persons
      THEN t10.n
      ELSE 0
    END
  ) AS false_negative_persons,
  SUM(
    CASE
      WHEN NOT (
        t10.label = 1
      )
      AND (
        t10.lowest < t10.step
      )
      AND t10.of_persons
      THEN t10.n
      ELSE 0
    END
  ) AS true_negative_persons
FROM (
  SELECT
    t9.outcome,
    t9.model,
    t9.attribute,
    t9.group_name,
    t9.reference,
    t9.label,
    t9.highest,
    t9.lowest,
    t9.n,
    t9.of_persons,
    thresholds.step,
    thresholds.threshold,
    thresholds.stated
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t3.outcome,
        t3.model,
        t3.attribute,
        t3.group_name,
        t3.reference,
        t3.label,
        t3.highest,
        t3.lowest,
        t3.n,
        FALSE AS of_persons
      FROM (
        SELECT
          risk_test_steps.outcome,
          risk_test_steps.model,
          risk_test_steps.attribute,
          risk_test_steps.group_name,
          risk_test_steps.reference,
          risk_test_steps.label,
          risk_test_steps.reached AS highest,
          risk_test_steps.reached AS lowest,
          COUNT(*) AS n
        FROM work.risk_test_steps AS risk_test_steps
        GROUP BY
          1,
          2,
          3,
          4,
          5,
          6,
          7,
          8
      ) AS t3
    ) AS t5
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t6.outcome,
        t6.model,
        t6.attribute,
        t6.group_name,
        t6.reference,
        t6.label,
        t6.highest,
        t6.lowest,
        t6.n,
        TRUE AS of_persons
      FROM (
        SELECT
          t4.outcome,
          t4.model,
          t4.attribute,
          t4.group_name,
          t4.reference,
          t4.label,
          t4.highest,
          t4.lowest,
          COUNT(*) AS n
        FROM (
          SELECT
            risk_test_steps.outcome,
            risk_test_steps.model,
            risk_test_steps.attribute,
            risk_test_steps.group_name,
            risk_test_steps.reference,
            risk_test_steps.label,
            risk_test_steps.person_key,
            MAX(risk_test_steps.reached) AS highest,
            MIN(risk_test_steps.reached) AS lowest
          FROM work.risk_test_steps AS risk_test_steps
          GROUP BY
            1,
            2,
            3,
            4,
            5,
            6,
            7
        ) AS t4
        GROUP BY
          1,
          2,
          3,
          4,
          5,
          6,
          7,
          8
      ) AS t6
    ) AS t7
  ) AS t9
  INNER JOIN risk.thresholds AS thresholds
    ON t9.outcome = thresholds.outcome
) AS t10
GROUP BY
  1,
  2,
  3,
  4,
  5,
  6,
  7,
  8
