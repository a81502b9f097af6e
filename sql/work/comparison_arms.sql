-- work.comparison_arms: view, version 2, compiled from models/phenotypes/comparison_groups.py
-- Everyone who may be matched, for each index code with two phenotypes.
-- Reads: phenotypes.groups, work.comparison_holders, work.phenotype_persons
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.

WITH groups_filtered AS (
  SELECT *
  FROM phenotypes.groups
  WHERE arm IS NOT NULL
),
groups_distinct AS (
  SELECT DISTINCT index_code
  FROM phenotypes.groups
  WHERE arm IS NOT NULL
),
phenotype_persons_filtered AS (
  SELECT person_key
  FROM work.phenotype_persons
  WHERE studied
)
SELECT comparison_holders.index_code, comparison_holders.person_key, groups_filtered.arm
FROM work.comparison_holders
INNER JOIN groups_filtered
  ON comparison_holders.index_code = groups_filtered.index_code
  AND comparison_holders.cluster = groups_filtered.cluster
UNION ALL
SELECT groups_distinct.index_code, phenotype_persons_filtered.person_key, 'control' AS arm
FROM groups_distinct
CROSS JOIN phenotype_persons_filtered
ANTI JOIN work.comparison_holders
  ON groups_distinct.index_code = comparison_holders.index_code
  AND phenotype_persons_filtered.person_key = comparison_holders.person_key
