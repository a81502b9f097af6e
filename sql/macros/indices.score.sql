-- One row per id of any table, with its conditions and score on any index in indices.definitions:
-- FROM indices.score('core.diagnoses', person_id, code, 'frailty', system := system).
-- The system is a name or a column.
CREATE OR REPLACE MACRO indices.score(
  source, id_column, code_column, chosen_index, system := 'icd10', weights := NULL, hierarchy := true
) AS TABLE
WITH _rows AS NOT MATERIALIZED (
  SELECT id_column AS id, system::VARCHAR AS declared, code_column::VARCHAR AS cell FROM query_table(source)
),
_codes AS MATERIALIZED (FROM indices.read_codes('_rows')),
_cells AS (
  SELECT c.declared, c.cell, m.condition
  FROM _codes AS c
  JOIN indices.code_conditions('_codes') AS m ON c.system = m.system AND c.code = m.code AND m.index_name = chosen_index
),
_held AS MATERIALIZED (
  SELECT DISTINCT r.id, c.condition FROM _rows AS r LEFT JOIN _cells AS c ON r.declared = c.declared AND r.cell = c.cell
),
_found AS (
  SELECT h.id, w.index_name, w.condition, w.weights, hierarchy AS hierarchy
  FROM _held AS h
  JOIN indices.weights AS w ON h.condition = w.condition
  WHERE w.index_name = chosen_index AND coalesce(w.weights = weights, w.is_default)
),
_scores AS (
  SELECT p.id, list(p.condition ORDER BY d.word, d.bit) AS conditions, sum(p.points) AS points
  FROM indices.points('_found') AS p
  JOIN indices.definitions AS d ON p.index_name = d.index_name AND p.condition = d.condition
  GROUP BY p.id
),
_check AS (
  SELECT CASE
    WHEN NOT EXISTS (FROM indices.weights AS w WHERE w.index_name = chosen_index AND coalesce(w.weights = weights, true))
      THEN error('No such index or set of weights. The table indices.weights lists them.')
    WHEN EXISTS (
      SELECT c.system FROM _codes AS c
      EXCEPT SELECT r.system FROM indices.code_ranges AS r WHERE r.index_name = chosen_index
    ) THEN error('The index has no codes for a system that the table holds.')
    ELSE 0
  END AS zero
)
SELECT i.id, coalesce(s.conditions, []) AS conditions, coalesce(s.points, 0)::DOUBLE AS score
FROM (SELECT DISTINCT h.id FROM _held AS h) AS i
LEFT JOIN _scores AS s ON i.id IS NOT DISTINCT FROM s.id
WHERE (SELECT zero FROM _check) = 0
