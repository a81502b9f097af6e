-- quality.unknown_codes: portable table, version 2, compiled from models/registry/quality.py
-- Well-formed diagnosis codes that their system does not have. They are kept.
-- Reads: store.codes, store.diagnoses
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   category [TEXT] The code's first three characters; four for an ICD-9 E code.
--   rows [BIGINT] Diagnoses with the code.
--   persons [BIGINT] Persons with the code.

WITH codes_filtered AS (
  SELECT *
  FROM store.codes
  WHERE NOT known
)
SELECT
  codes_filtered.system,
  codes_filtered.code,
  codes_filtered.category,
  COUNT(*) AS rows,
  COUNT(DISTINCT diagnoses.person_key) AS persons
FROM store.diagnoses
INNER JOIN codes_filtered ON diagnoses.code_key = codes_filtered.code_key
GROUP BY 1, 2, 3
