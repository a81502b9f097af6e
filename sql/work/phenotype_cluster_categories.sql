-- work.phenotype_cluster_categories: table, version 1, compiled from models/phenotypes/network.py
-- The categories in each cluster's features.
-- Reads: phenotypes.clusters, phenotypes.feature_items, work.phenotype_person_features
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   category [TEXT] The diagnosis category.
--   features [BIGINT] Features of the cluster that hold the category.
--   persons [BIGINT] Persons who are assigned a feature of the cluster that holds the category.

SELECT
  t6.cluster,
  t6.category,
  COUNT(DISTINCT t6.feature_key) AS features,
  COUNT(DISTINCT t6.person_key) AS persons
FROM (
  SELECT
    feature_items.feature_key,
    feature_items.feature,
    feature_items.item,
    feature_items.category,
    clusters.feature AS feature_right,
    clusters.cluster,
    clusters.x,
    clusters.y,
    clusters.degree,
    clusters.component,
    phenotype_person_features.person_key
  FROM phenotypes.feature_items AS feature_items
  INNER JOIN phenotypes.clusters AS clusters
    ON feature_items.feature_key = clusters.feature_key
  INNER JOIN work.phenotype_person_features AS phenotype_person_features
    ON feature_items.feature_key = phenotype_person_features.feature_key
) AS t6
GROUP BY
  1,
  2
