-- work.risk_tallies: view, version 2, compiled from models/risk/fairness.py
-- The test instances and the test persons, counted by their places among the thresholds.
-- Reads: work.risk_test_steps
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   highest [INT] How many thresholds the instance's risk reaches, or the person's highest risk.
--   lowest [INT] How many thresholds the instance's risk reaches, or the person's lowest risk.
--   n [DOUBLE] The weight of the instances, or the number of persons with an instance that is not censored.
--   of_persons [BOOLEAN] Whether persons are counted.

WITH risk_test_steps_by_lowest AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name,
    reference,
    label,
    reached AS highest,
    reached AS lowest,
    SUM(weight) AS n
  FROM work.risk_test_steps
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
),
risk_test_steps_by_person AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name,
    reference,
    label,
    person_key,
    MAX(reached) FILTER(WHERE weight > 0) AS highest,
    MIN(reached) FILTER(WHERE weight > 0) AS lowest
  FROM work.risk_test_steps
  GROUP BY 1, 2, 3, 4, 5, 6, 7
),
risk_test_steps_by_lowest_2 AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name,
    reference,
    label,
    highest,
    lowest,
    CAST(COUNT(*) AS DOUBLE) AS n
  FROM risk_test_steps_by_person
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
)
SELECT outcome, model, attribute, group_name, reference, label, highest, lowest, n, FALSE AS of_persons
FROM risk_test_steps_by_lowest
UNION ALL
SELECT outcome, model, attribute, group_name, reference, label, highest, lowest, n, TRUE AS of_persons
FROM risk_test_steps_by_lowest_2
