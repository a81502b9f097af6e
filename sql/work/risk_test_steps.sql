-- work.risk_test_steps: view, version 2, compiled from models/risk/fairness.py
-- Each test prediction, once for each attribute, placed among the thresholds.
-- Reads: risk.thresholds, work.risk_groups, work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   weight [DOUBLE] How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored.
--   reached [INT] How many of the outcome's thresholds the risk reaches.

WITH thresholds_by_outcome AS (
  SELECT outcome, ARRAY_AGG(threshold) FILTER(WHERE threshold IS NOT NULL) AS ladder
  FROM risk.thresholds
  GROUP BY 1
),
risk_tests_with_reached AS (
  SELECT
    risk_tests.outcome,
    risk_tests.model,
    risk_tests.instance_key,
    risk_tests.person_key,
    risk_tests.label,
    risk_tests.weight,
    CAST(ARRAY_LENGTH(
      LIST_FILTER(
        thresholds_by_outcome.ladder,
        LAMBDA __ibis_param_threshold__ : __ibis_param_threshold__ <= risk_tests.risk
      )
    ) AS INT) AS reached
  FROM work.risk_tests
  INNER JOIN thresholds_by_outcome ON risk_tests.outcome = thresholds_by_outcome.outcome
)
SELECT
  risk_tests_with_reached.outcome,
  risk_tests_with_reached.model,
  risk_groups.attribute,
  risk_groups.group_name,
  risk_groups.reference,
  risk_tests_with_reached.person_key,
  risk_tests_with_reached.label,
  risk_tests_with_reached.weight,
  risk_tests_with_reached.reached
FROM risk_tests_with_reached
INNER JOIN work.risk_groups ON risk_tests_with_reached.instance_key = risk_groups.instance_key
