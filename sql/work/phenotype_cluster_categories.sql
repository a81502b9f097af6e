-- work.phenotype_cluster_categories: table, version 2, compiled from models/phenotypes/network.py
-- The categories in each cluster's features.
-- Reads: phenotypes.clusters, phenotypes.feature_items, work.phenotype_person_features
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   category [TEXT] The diagnosis category.
--   features [BIGINT] Features of the cluster that hold the category.
--   persons [BIGINT] Persons who are assigned a feature of the cluster that holds the category.

SELECT
  clusters.cluster,
  feature_items.category,
  COUNT(DISTINCT feature_items.feature_key) AS features,
  COUNT(DISTINCT phenotype_person_features.person_key) AS persons
FROM phenotypes.feature_items
INNER JOIN phenotypes.clusters ON feature_items.feature_key = clusters.feature_key
INNER JOIN work.phenotype_person_features ON feature_items.feature_key = phenotype_person_features.feature_key
GROUP BY 1, 2
