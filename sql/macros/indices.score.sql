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
_cell_masks AS (
  SELECT c.declared, c.cell, m.word, m.mask
  FROM _codes AS c
  JOIN indices.code_masks('_codes', chosen_index) AS m ON c.system = m.system AND c.code = m.code
),
_id_masks AS MATERIALIZED (
  SELECT r.id, coalesce(m.word, 0) AS word, bit_or(m.mask) AS mask
  FROM _rows AS r
  LEFT JOIN _cell_masks AS m ON r.declared = m.declared AND r.cell = m.cell
  GROUP BY ALL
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
SELECT
  m.id,
  flatten(list(p.conditions ORDER BY m.word)) AS conditions,
  coalesce(sum(p.points), 0)::DOUBLE AS score
FROM _id_masks AS m
LEFT JOIN indices.mask_points('_id_masks', chosen_index, weights, hierarchy) AS p ON m.word = p.word AND m.mask = p.mask
WHERE (SELECT zero FROM _check) = 0
GROUP BY m.id
