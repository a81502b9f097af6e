-- MEDS diagnoses: events whose code, or its parent in metadata/codes.parquet, names ICD-9 or ICD-10, as in
-- DIAGNOSIS//ICD//10//I509 and ICD10CM/I50.9. Diagnoses in any other system are counted and left out.
WITH parents AS (
  SELECT code, min(regexp_extract(parent_codes::VARCHAR, '\bICD(9CM|10|10CM|10GM)/[0-9A-Z.]+')) AS parent
  FROM codes
  GROUP BY code
),

meanings AS (
  SELECT
    code,
    regexp_extract(
      CASE WHEN parent <> '' THEN parent ELSE upper(code) END,
      '^(?:(?:DIAGNOSIS|DX|CONDITION)/+)?ICD[/_-]*(9|10)(?:[_-]?(?:CM|GM))?/+([^/]+)$',
      ['version', 'code']
    ) AS icd
  FROM (SELECT DISTINCT code FROM events)
  LEFT JOIN parents USING (code)
)

SELECT
  e._origin,
  e.subject_id AS person_id,
  coalesce(e.hadm_id::VARCHAR, e.visit_id::VARCHAR) AS stay_id,
  coalesce(nullif(icd.code, ''), e.code) AS code,
  nullif(icd.version, '') AS system,
  e.time AS date,
  CASE WHEN icd.version = '' THEN 'not an ICD code' END AS dropped
FROM events AS e
JOIN meanings ON meanings.code = e.code
WHERE icd.version <> '' OR regexp_full_match(upper(meanings.code), '(DIAGNOSIS|DX|CONDITION|SNOMED)/.*')
