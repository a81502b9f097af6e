-- MEDS lab results, as in LAB//50912//mg/dL and LOINC/2160-0. A test keeps its id, since descriptions repeat.
WITH titles AS (
  SELECT code, min(nullif(description, '')) AS title
  FROM codes
  GROUP BY code
),

tests AS (
  SELECT
    code,
    CASE WHEN code LIKE 'LAB//%' THEN split_part(code, '//', 2) ELSE code END AS id,
    nullif(nullif(regexp_extract(code, '^LAB//.*?//(.*)', 1), ''), 'UNK') AS unit,
    coalesce(min(title) OVER (PARTITION BY id) || ' (' || id || ')', id) AS test
  FROM (SELECT DISTINCT code FROM events WHERE code LIKE 'LAB//%' OR code LIKE 'LOINC/%')
  LEFT JOIN titles USING (code)
)

SELECT
  e._origin,
  e.subject_id AS person_id,
  e.time AS date,
  tests.test,
  e.numeric_value::VARCHAR AS value,
  coalesce(tests.unit, e.unit::VARCHAR) AS unit,
  CASE WHEN e.numeric_value IS NULL THEN 'no numeric result' END AS dropped
FROM events AS e
JOIN tests ON tests.code = e.code
