-- risk.attrition: table, version 2, compiled from models/risk/instances.py
-- How many persons and windows each rule leaves.
-- Reads: settings.risk_cohort, work.risk_candidates, work.risk_instances, work.risk_splits
--   cohort [TEXT] The cohort's name.
--   step [INT] The rule's place, from 1.
--   rule [TEXT] What a window must meet to become an instance.
--   persons [BIGINT] Persons with a window that meets this rule and the earlier ones.
--   instances [BIGINT] Windows that meet this rule and the earlier ones.

WITH risk_candidates_with_instances AS (
  SELECT COUNT(DISTINCT person_key) AS persons, COUNT(*) AS instances
  FROM work.risk_candidates
  WHERE passed >= 3
),
risk_candidates_with_instances_2 AS (
  SELECT COUNT(DISTINCT person_key) AS persons, COUNT(*) AS instances
  FROM work.risk_candidates
  WHERE passed >= 4
),
risk_instances_with_instances AS (
  SELECT COUNT(DISTINCT risk_instances.person_key) AS persons, COUNT(*) AS instances
  FROM work.risk_instances
  INNER JOIN work.risk_splits ON risk_instances.instance_key = risk_splits.instance_key
),
risk_candidates_with_instances_3 AS (
  SELECT COUNT(DISTINCT person_key) AS persons, COUNT(*) AS instances
  FROM work.risk_candidates
  WHERE passed >= 1
),
risk_candidates_with_instances_4 AS (
  SELECT COUNT(DISTINCT person_key) AS persons, COUNT(*) AS instances
  FROM work.risk_candidates
  WHERE passed >= 2
),
rules AS (
  SELECT persons, instances, 3 AS step, 'Alive at the target window''s start' AS rule
  FROM risk_candidates_with_instances
  UNION ALL
  SELECT persons, instances, 4 AS step, 'Covered during the target window, or until a death in it' AS rule
  FROM risk_candidates_with_instances_2
  UNION ALL
  SELECT persons, instances, 5 AS step, 'On their split''s side of the test date' AS rule
  FROM risk_instances_with_instances
  UNION ALL
  SELECT persons, instances, 1 AS step, 'In the cohort at the observation''s end' AS rule
  FROM risk_candidates_with_instances_3
  UNION ALL
  SELECT persons, instances, 2 AS step, 'Covered during the observation' AS rule
  FROM risk_candidates_with_instances_4
)
SELECT risk_cohort.cohort, rules.step, rules.rule, rules.persons, rules.instances
FROM rules
CROSS JOIN settings.risk_cohort
