-- subgroups.attrition: view, version 2, compiled from models/subgroups/cohorts.py
-- How many persons of each index disease pass each rule.
-- Reads: settings.subgroup_diseases, settings.subgroup_rules, work.subgroup_candidates
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   step [INT] The rule's place in the order.
--   rule [TEXT] The rule, in words.
--   persons [BIGINT] Persons left after this step.

WITH rules AS (
  SELECT subgroup_diseases.index_code, subgroup_rules.step, subgroup_rules.rule
  FROM settings.subgroup_diseases
  CROSS JOIN settings.subgroup_rules
),
subgroup_candidates_with_rules_met AS (
  SELECT index_code, COALESCE(failed_step - 1, 4) AS rules_met
  FROM work.subgroup_candidates
),
last_rules_met AS (
  SELECT index_code, rules_met, COUNT(*) AS stopped
  FROM subgroup_candidates_with_rules_met
  GROUP BY 1, 2
)
SELECT rules.index_code, rules.step, rules.rule, COALESCE(SUM(last_rules_met.stopped), 0) AS persons
FROM rules
LEFT OUTER JOIN last_rules_met
  ON rules.index_code = last_rules_met.index_code
  AND last_rules_met.rules_met >= rules.step
GROUP BY 1, 2, 3
