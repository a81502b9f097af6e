-- One row per id of any table, with its conditions and score on any index in indices.definitions:
-- FROM indices.score('core.diagnoses', person_id, code, 'dcsi', system := system).
-- The system is a name or a column. age, sex, role and present_on_admission are columns, for an index that uses them.
CREATE OR REPLACE MACRO indices.score(
  source, id_column, code_column, chosen_index, system := 'icd10', weights := NULL, hierarchy := true,
  published := false, age := -1, sex := '-', role := NULL, present_on_admission := NULL
) AS TABLE
WITH _rows AS NOT MATERIALIZED (
  SELECT
    id_column AS id, system::VARCHAR AS declared, code_column::VARCHAR AS cell, age::DOUBLE AS years,
    upper(trim(sex::VARCHAR)) AS gender, role::VARCHAR AS kind, present_on_admission::BOOLEAN AS present
  FROM query_table(source)
),
_rules AS (
  SELECT bool_or(u.always_age) AS always_age, max(u.female) AS female, bool_or(u.secondary_only) AS secondary_only,
    count(u.from_age) AS ages
  FROM work.indices_rules AS u
  WHERE u.index_name = chosen_index
),
_ids AS MATERIALIZED (
  SELECT r.id, max(r.years) AS years, min(nullif(r.gender, '')) AS gender, max(nullif(r.gender, '')) AS other,
    count(r.present) AS marked, bool_or(r.kind IN ('primary', 'secondary')) AS has_roles
  FROM _rows AS r
  GROUP BY r.id
),
_codes AS MATERIALIZED (FROM indices.read_codes('_rows')),
_cells AS (
  SELECT c.declared, c.cell, m.condition, d.on_admission
  FROM _codes AS c
  JOIN indices.code_conditions('_codes', published) AS m ON c.system = m.system AND c.code = m.code
  JOIN indices.definitions AS d ON m.index_name = d.index_name AND m.condition = d.condition
  WHERE m.index_name = chosen_index AND (d.on_admission IS NULL OR (SELECT sum(i.marked) > 0 FROM _ids AS i))
),
_held AS MATERIALIZED (
  SELECT DISTINCT r.id, c.condition
  FROM _rows AS r
  JOIN _cells AS c ON r.declared = c.declared AND r.cell = c.cell
  WHERE coalesce(c.on_admission = coalesce(r.present, true), true)
    AND (r.kind IS DISTINCT FROM 'primary' OR NOT (SELECT u.secondary_only FROM _rules AS u))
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
      SELECT c.system FROM _codes AS c WHERE c.code IS NOT NULL
      EXCEPT SELECT r.system FROM indices.code_ranges AS r WHERE r.index_name = chosen_index
    ) THEN error('The index has no codes for a system that the table holds.')
    WHEN EXISTS (FROM _ids AS i WHERE (i.years NOT BETWEEN 0 AND 150 AND (u.always_age OR i.years <> -1)))
      THEN error('Give age := a column of years, from 0 to 150.')
    WHEN u.ages = 0 AND EXISTS (FROM _ids AS i WHERE i.years <> -1) THEN error('The index has no age points.')
    WHEN u.female <> 0 AND EXISTS (
      FROM _ids AS i WHERE i.gender <> i.other OR i.gender NOT IN ('F', 'FEMALE', 'M', 'MALE')
    ) THEN error('Give sex := a column of F and M, with one value for each id.')
    WHEN u.secondary_only AND NOT EXISTS (FROM _ids AS i WHERE i.has_roles)
      THEN error('The index counts secondary diagnoses only. Give role := a column of primary and secondary.')
    ELSE 0
  END AS zero
  FROM _rules AS u
)
SELECT
  i.id,
  coalesce(s.conditions, []) AS conditions,
  (
    coalesce(s.points, 0)
    + CASE WHEN u.ages = 0 THEN 0 WHEN i.years IS NOT NULL THEN (
      SELECT count(*) FROM work.indices_rules AS a WHERE a.index_name = chosen_index AND a.from_age <= i.years
    ) END
    + CASE WHEN u.female = 0 THEN 0 ELSE u.female * starts_with(i.gender, 'F')::INTEGER END
  )::DOUBLE AS score
FROM _ids AS i
CROSS JOIN _rules AS u
LEFT JOIN _scores AS s ON i.id IS NOT DISTINCT FROM s.id
WHERE (SELECT zero FROM _check) = 0
