-- phenotypes.code_clusters: view, version 1, compiled from models/phenotypes/network.py
-- For every category, the clusters that its features fall in: its candidate phenotypes.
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
  t7.category,
  t7.title,
  t7.cluster,
  t7.label,
  t7.name,
  t7.features,
  t7.persons,
  (
    ROW_NUMBER() OVER (
      PARTITION BY t7.category
      ORDER BY t7.features DESC, t7.persons DESC, t7.cluster ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1
  ) + 1 AS rank,
  COUNT(t7.cluster) OVER (
    PARTITION BY t7.category
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS clusters
FROM (
  SELECT
    phenotype_cluster_categories.category,
    categories.title,
    phenotype_cluster_categories.cluster,
    t6.label,
    t6.name,
    phenotype_cluster_categories.features,
    phenotype_cluster_categories.persons
  FROM work.phenotype_cluster_categories AS phenotype_cluster_categories
  INNER JOIN (
    SELECT
      cluster_summary.cluster,
      cluster_summary.label,
      cluster_summary.name
    FROM phenotypes.cluster_summary AS cluster_summary
  ) AS t6
    ON phenotype_cluster_categories.cluster = t6.cluster
  LEFT OUTER JOIN codes.categories AS categories
    ON phenotype_cluster_categories.category = categories.category
) AS t7
