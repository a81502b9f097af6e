-- The conditions and points of each distinct bit mask in a table that has the columns word and mask.
CREATE OR REPLACE MACRO indices.mask_points(masks, chosen_index, chosen_weights, hierarchy) AS TABLE
SELECT
  m.word,
  m.mask,
  list(d.condition ORDER BY d.bit) AS conditions,
  sum(CASE WHEN hierarchy AND (m.mask >> (31 + d.bit)) & 1 = 1 THEN 0 ELSE w.weight END) AS points
FROM (SELECT DISTINCT t.word, t.mask FROM query_table(masks) AS t) AS m
JOIN indices.definitions AS d ON m.word = d.word AND (m.mask >> d.bit) & 1 = 1
JOIN indices.weights AS w ON d.index_name = w.index_name AND d.condition = w.condition
WHERE d.index_name = chosen_index AND coalesce(w.weights = chosen_weights, w.is_default)
GROUP BY m.word, m.mask
