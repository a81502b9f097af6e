-- The points of each row of a table that has the columns id, index_name, condition, weights and hierarchy:
-- the condition's weight; or 0 where the same id lacks one that it needs or, under the hierarchy, has a graver one.
CREATE OR REPLACE MACRO indices.points(found) AS TABLE
WITH _superseded AS (
  SELECT DISTINCT f.id, f.index_name, h.milder
  FROM query_table(found) AS f
  JOIN work.indices_hierarchy AS h ON f.index_name = h.index_name AND f.condition = h.condition
  WHERE f.hierarchy
),
_met AS (
  SELECT DISTINCT f.id, f.index_name, f.condition
  FROM query_table(found) AS f
  JOIN indices.weights AS w ON f.index_name = w.index_name AND f.condition = w.needs
)
SELECT
  f.id, f.index_name, f.condition,
  CASE WHEN s.milder IS NULL AND w.needs IS NOT DISTINCT FROM m.condition THEN w.weight ELSE 0 END AS points
FROM query_table(found) AS f
JOIN indices.weights AS w ON f.index_name = w.index_name AND f.weights = w.weights AND f.condition = w.condition
LEFT JOIN _superseded AS s ON f.id IS NOT DISTINCT FROM s.id AND f.index_name = s.index_name AND f.condition = s.milder
LEFT JOIN _met AS m ON f.id IS NOT DISTINCT FROM m.id AND f.index_name = m.index_name AND w.needs = m.condition
