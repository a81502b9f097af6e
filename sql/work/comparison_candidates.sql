-- work.comparison_candidates: view, version 2, compiled from models/phenotypes/comparison_groups.py
-- The categories that fall in several clusters.
-- Reads: phenotypes.code_clusters
--   category [TEXT] The diagnosis category.
--   persons [BIGINT] Persons with a clustered feature that holds the category.

SELECT category, SUM(persons) AS persons
FROM phenotypes.code_clusters
WHERE clusters > 1
GROUP BY 1
