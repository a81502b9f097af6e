-- work.comparison_candidates: view, version 1, compiled from models/phenotypes/comparison_groups.py
-- The categories that fall in several clusters.
-- Reads: phenotypes.code_clusters
--   category [TEXT] The diagnosis category.
--   persons [BIGINT] Persons with a clustered feature that holds the category.

SELECT
  t1.category,
  SUM(t1.persons) AS persons
FROM (
  SELECT
    *
  FROM phenotypes.code_clusters AS code_clusters
  WHERE
    code_clusters.clusters > 1
) AS t1
GROUP BY
  1
