-- work.export_phenotypes_matching: view, version 1, compiled from models/phenotypes/exports.py
-- The arms, with their sets.
-- Reads: phenotypes.matching, work.phenotype_names
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   label [TEXT] Up to three categories that set the members apart. After the first, a fifth of them have each.
--   persons [BIGINT] Persons of the arm before matching.
--   matched [BIGINT] Those of them who are in a matched set.
--   left_out [BIGINT] Those who are not. In the smaller arm, the persons for whom too few matches were left.
--   per_set [INT] The arm's ratio in each set. It is below the setting where the sizes cannot give that.
--   sets [BIGINT] The matched sets behind the persons.

WITH phenotype_names_with_rare AS (
  SELECT index_code, cluster, TRUE AS rare
  FROM work.phenotype_names
  WHERE fewest < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
),
matching_with_label AS (
  SELECT
    matching.index_code,
    matching.arm,
    matching.cluster,
    CASE WHEN phenotype_names_with_rare.rare IS NULL THEN matching.label END AS label,
    matching.persons,
    matching.matched,
    matching.left_out,
    matching.per_set
  FROM phenotypes.matching
  LEFT OUTER JOIN phenotype_names_with_rare
    ON matching.index_code = phenotype_names_with_rare.index_code
    AND matching.cluster = phenotype_names_with_rare.cluster
)
SELECT
  index_code,
  arm,
  cluster,
  label,
  persons,
  matched,
  left_out,
  per_set,
  CAST(FLOOR((matched) / (per_set)) AS BIGINT) AS sets
FROM matching_with_label
