-- work.risk_tallies: view, version 1, compiled from models/risk/fairness.py
-- The test instances and the test persons, counted by their places among the thresholds.
-- Reads: work.risk_test_steps
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0, also after a death without it.
--   highest [INT] How many thresholds the instance's risk reaches, or the person's highest risk.
--   lowest [INT] How many thresholds the instance's risk reaches, or the person's lowest risk.
--   n [BIGINT] The number of instances, or of persons.
--   of_persons [BOOLEAN] Whether persons are counted.

SELECT
  *
FROM (
  SELECT
    t1.outcome,
    t1.model,
    t1.attribute,
    t1.group_name,
    t1.reference,
    t1.label,
    t1.highest,
    t1.lowest,
    t1.n,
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
  ) AS t1
) AS t3
UNION ALL
SELECT
  *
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
    t4.n,
    TRUE AS of_persons
  FROM (
    SELECT
      t2.outcome,
      t2.model,
      t2.attribute,
      t2.group_name,
      t2.reference,
      t2.label,
      t2.highest,
      t2.lowest,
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
    ) AS t2
    GROUP BY
      1,
      2,
      3,
      4,
      5,
      6,
      7,
      8
  ) AS t4
) AS t5
