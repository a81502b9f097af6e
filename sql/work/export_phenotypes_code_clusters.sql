-- work.export_phenotypes_code_clusters: view, version 1, compiled from models/phenotypes/exports.py
-- The clusters of each category, named as its groups are.
-- Reads: phenotypes.code_clusters, phenotypes.groups
--   category [TEXT] The diagnosis category.
--   title [TEXT] What the index code stands for.
--   cluster [INT] The cluster; -1 for features with no edge; null for persons with no feature of the code.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.
--   features [BIGINT] Features of the cluster that hold the index code.
--   persons [BIGINT] Persons with the index code in the feature period who belong to this cluster.
--   rank [BIGINT] The cluster's place among the category's clusters, from 1, by features and then persons.
--   clusters [BIGINT] Number of clusters that the category falls in.
--   arm [TEXT] smaller or larger for the two clusters that are compared; null for the others.
--   group_name [TEXT] The cluster's arm in the comparison, or else its number.

SELECT
  code_clusters.category,
  code_clusters.title,
  code_clusters.cluster,
  code_clusters.label,
  code_clusters.name,
  code_clusters.features,
  code_clusters.persons,
  code_clusters.rank,
  code_clusters.clusters,
  groups.arm,
  COALESCE(groups.arm, CAST(code_clusters.cluster AS TEXT)) AS group_name
FROM phenotypes.code_clusters
LEFT OUTER JOIN phenotypes.groups
  ON code_clusters.category = groups.index_code
  AND code_clusters.cluster = groups.cluster
