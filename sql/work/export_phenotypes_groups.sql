-- work.export_phenotypes_groups: view, version 1, compiled from models/phenotypes/exports.py
-- The phenotypes, named only where enough members have each part of the name.
-- Reads: phenotypes.groups, work.phenotype_names
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   title [TEXT] What the index code stands for.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   label [TEXT] Up to three categories that set the members apart. After the first, a fifth of them have each.
--   name [TEXT] The titles of those categories.
--   features [BIGINT] Companions that mark the phenotype; from the network, features that hold the disease.
--   persons [BIGINT] Persons with the index code in the feature period who belong to it.
--   arm [TEXT] smaller or larger for the two phenotypes that are compared; null for the others.

WITH phenotype_names_with_rare AS (
  SELECT index_code, cluster, TRUE AS rare
  FROM work.phenotype_names
  WHERE fewest < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
)
SELECT
  groups.index_code,
  groups.title,
  groups.cluster,
  CASE WHEN phenotype_names_with_rare.rare IS NULL THEN groups.label END AS label,
  CASE WHEN phenotype_names_with_rare.rare IS NULL THEN groups.name END AS name,
  groups.features,
  groups.persons,
  groups.arm
FROM phenotypes.groups
LEFT OUTER JOIN phenotype_names_with_rare
  ON groups.index_code = phenotype_names_with_rare.index_code
  AND groups.cluster = phenotype_names_with_rare.cluster
