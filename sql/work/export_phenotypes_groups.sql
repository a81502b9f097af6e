-- work.export_phenotypes_groups: view, version 1, compiled from models/phenotypes/exports.py
-- The groups of each index code, named.
-- Reads: phenotypes.groups
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   title [TEXT] What the index code stands for.
--   cluster [INT] The cluster; -1 for features with no edge; null for persons with no feature of the code.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.
--   features [BIGINT] Features of the cluster that hold the index code.
--   persons [BIGINT] Persons with the index code in the feature period who belong to this cluster.
--   arm [TEXT] smaller or larger for the two clusters that are compared; null for the others.
--   group_name [TEXT] The cluster's arm in the comparison, or else its number.

SELECT
  index_code,
  title,
  cluster,
  label,
  name,
  features,
  persons,
  arm,
  COALESCE(arm, CAST(cluster AS TEXT)) AS group_name
FROM phenotypes.groups
