-- work.phenotype_cluster_names: view, version 2, compiled from models/phenotypes/network.py
-- Each cluster, named by the categories that most persons have in it.
-- Reads: codes.categories, work.phenotype_cluster_categories
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.

WITH phenotype_cluster_categories_with_place AS (
  SELECT
    cluster,
    category,
    features,
    persons,
    ROW_NUMBER() OVER (
      PARTITION BY cluster
      ORDER BY persons DESC, category ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS place
  FROM work.phenotype_cluster_categories
  WHERE cluster >= 0
),
phenotype_cluster_categories_filtered AS (
  SELECT *
  FROM phenotype_cluster_categories_with_place
  WHERE place < 3
)
SELECT
  phenotype_cluster_categories_filtered.cluster,
  LISTAGG(
    
      phenotype_cluster_categories_filtered.category,
      ', ' ORDER BY phenotype_cluster_categories_filtered.place ASC
    
  ) AS label,
  LISTAGG(
    
      COALESCE(categories.title, phenotype_cluster_categories_filtered.category),
      '; ' ORDER BY phenotype_cluster_categories_filtered.place ASC
    
  ) AS name
FROM phenotype_cluster_categories_filtered
LEFT OUTER JOIN codes.categories ON phenotype_cluster_categories_filtered.category = categories.category
GROUP BY 1
