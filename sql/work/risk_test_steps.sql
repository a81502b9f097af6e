-- work.risk_test_steps: view, version 1, compiled from models/risk/fairness.py
-- Each test prediction, once for each attribute, placed among the thresholds.
-- Reads: risk.thresholds, work.risk_groups, work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.
--   person_key [INT] The person's number in this build.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0, also after a death without it.
--   reached [INT] How many of the outcome's thresholds the risk reaches.

SELECT
  t9.outcome,
  t9.model,
  risk_groups.attribute,
  risk_groups.group_name,
  risk_groups.reference,
  t9.person_key,
  t9.label,
  t9.reached
FROM (
  SELECT
    t7.outcome,
    t7.model,
    t7.instance_key,
    t7.person_key,
    t7.label,
    t7.prior_outcome,
    t7.risk,
    t7.below,
    t7.ladder,
    CAST(ARRAY_LENGTH(
      LIST_FILTER(
        t7.ladder,
        LAMBDA __ibis_param_threshold__ : __ibis_param_threshold__ <= t7.risk
      )
    ) AS INT) AS reached
  FROM (
    SELECT
      risk_tests.outcome,
      risk_tests.model,
      risk_tests.instance_key,
      risk_tests.person_key,
      risk_tests.label,
      risk_tests.prior_outcome,
      risk_tests.risk,
      risk_tests.below,
      t6.ladder
    FROM work.risk_tests AS risk_tests
    INNER JOIN (
      SELECT
        thresholds.outcome,
        ARRAY_AGG(thresholds.threshold) FILTER(WHERE
          thresholds.threshold IS NOT NULL) AS ladder
      FROM risk.thresholds AS thresholds
      GROUP BY
        1
    ) AS t6
      ON risk_tests.outcome = t6.outcome
  ) AS t7
) AS t9
INNER JOIN work.risk_groups AS risk_groups
  ON t9.instance_key = risk_groups.instance_key
