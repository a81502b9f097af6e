-- subgroups.attrition: view, version 1, compiled from models/subgroups/cohorts.py
-- How many persons of each index disease pass each rule.
-- Reads: settings.subgroup_diseases, settings.subgroup_rules, work.subgroup_candidates
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   step [INT] The rule's place in the order.
--   rule [TEXT] The rule, in words.
--   persons [BIGINT] Persons left after this step.

SELECT
  t8.index_code,
  t8.step,
  t8.rule,
  COALESCE(
    SUM(t8.count) FILTER(WHERE
      (
        t8.failed_step IS NULL
      ) OR (
        t8.failed_step > t8.step
      )),
    0
  ) AS persons
FROM (
  SELECT
    t6.index_code,
    subgroup_rules.step,
    subgroup_rules.rule,
    t7.index_code AS index_code_right,
    t7.failed_step,
    t7.count
  FROM (
    SELECT
      subgroup_diseases.index_code
    FROM settings.subgroup_diseases AS subgroup_diseases
  ) AS t6
  CROSS JOIN settings.subgroup_rules AS subgroup_rules
  LEFT OUTER JOIN (
    SELECT
      subgroup_candidates.index_code,
      subgroup_candidates.failed_step,
      COUNT(*) AS count
    FROM work.subgroup_candidates AS subgroup_candidates
    GROUP BY
      1,
      2
  ) AS t7
    ON t6.index_code = t7.index_code
) AS t8
GROUP BY
  1,
  2,
  3
