-- MEDS lab results, as in LAB//50912//mg/dL, LAB//RESULT//50912//mg/dL, MIMIC_IV_LABITEM/50912 and LOINC/2160-0.
-- A test keeps its id, since descriptions repeat.
WITH titles AS (
  SELECT code, min(nullif(description, '')) AS title
  FROM codes
  GROUP BY code
),

parts AS (
  SELECT
    code,
    regexp_extract(code, '^(?:LAB//(?:RESULT//)?|MIMIC_IV_LABITEM/)(.*?)(?://(.*))?$', ['id', 'unit']) AS part
  FROM (SELECT DISTINCT code FROM events)
  WHERE regexp_matches(code, '^(LAB//|LOINC/|MIMIC_IV_LABITEM/)') AND NOT code LIKE 'LAB//SPECIMEN_%'
),

tests AS (
  SELECT
    code,
    coalesce(nullif(part.id, ''), code) AS id,
    nullif(nullif(part.unit, ''), 'UNK') AS unit,
    coalesce(min(title) OVER (PARTITION BY id) || ' (' || id || ')', id) AS test
  FROM parts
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
