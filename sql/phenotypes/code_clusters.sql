-- phenotypes.code_clusters: view, version 2, compiled from models/phenotypes/network.py
-- For every category, the clusters of the whole network that its features fall in.
-- Reads: codes.categories, phenotypes.cluster_summary, work.phenotype_cluster_categories
--   category [TEXT] The diagnosis category.
--   title [TEXT] What the category means; null where the classification lacks it.
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.
--   features [BIGINT] Features of the cluster that hold the category.
--   persons [BIGINT] Persons who are assigned a feature of the cluster that holds the category.
--   rank [BIGINT] The cluster's place among the category's clusters, from 1, by features and then persons.
--   clusters [BIGINT] Number of clusters that the category falls in.

SELECT
  phenotype_cluster_categories.category,
  categories.title,
  phenotype_cluster_categories.cluster,
  cluster_summary.label,
  cluster_summary.name,
  phenotype_cluster_categories.features,
  phenotype_cluster_categories.persons,
  ROW_NUMBER() OVER (
    PARTITION BY phenotype_cluster_categories.category
    ORDER BY phenotype_cluster_categories.features DESC, phenotype_cluster_categories.persons DESC, phenotype_cluster_categories.cluster ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 + 1 AS rank,
  COUNT(phenotype_cluster_categories.cluster) OVER (
    PARTITION BY phenotype_cluster_categories.category
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS clusters
FROM work.phenotype_cluster_categories
INNER JOIN phenotypes.cluster_summary ON phenotype_cluster_categories.cluster = cluster_summary.cluster
LEFT OUTER JOIN codes.categories ON phenotype_cluster_categories.category = categories.category
