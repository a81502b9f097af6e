-- phenotypes.attrition: portable table, version 2, compiled from models/phenotypes/cohort.py
-- How many persons are left after each rule of the phenotype cohort.
-- Reads: settings.phenotype_periods, work.phenotype_rules
--   step [INT] The rule's place, from 0.
--   rule [TEXT] What a person must have.
--   persons [INT] Persons who meet this rule and those before it.

WITH last_rules_met AS (
  SELECT rules_met, COUNT(*) AS stopped
  FROM work.phenotype_rules
  GROUP BY 1
),
rules AS (
  SELECT 0 AS step, 'In the registry' AS rule
  FROM settings.phenotype_periods
  WHERE periods IS NOT NULL
  UNION ALL
  SELECT 1 AS step, 'No stay in the washout' AS rule
  FROM settings.phenotype_periods
  WHERE washout_start IS NOT NULL
  UNION ALL
  SELECT 2 AS step, 'A stay in the feature period' AS rule
  FROM settings.phenotype_periods
  WHERE periods <> 'none'
  UNION ALL
  SELECT 3 AS step, 'A stay in the target period' AS rule
  FROM settings.phenotype_periods
  WHERE periods <> 'none'
)
SELECT rules.step, rules.rule, CAST(COALESCE(SUM(last_rules_met.stopped), 0) AS INT) AS persons
FROM rules
LEFT OUTER JOIN last_rules_met ON last_rules_met.rules_met >= rules.step
GROUP BY 1, 2
