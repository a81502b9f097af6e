-- quality.unknown_codes: portable table, version 1, compiled from models/registry/quality.py
-- Well-formed diagnosis codes that their system does not have. They are kept.
-- Reads: store.codes, store.diagnoses
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   category [TEXT] The code's first three characters; four for an ICD-9 E code.
--   rows [BIGINT] Diagnoses with the code.
--   persons [BIGINT] Persons with the code.

SELECT
  t5.system,
  t5.code,
  t5.category,
  COUNT(*) AS rows,
  COUNT(DISTINCT t5.person_key) AS persons
FROM (
  SELECT
    diagnoses.person_key,
    diagnoses.stay_key,
    diagnoses.code_key,
    diagnoses.date,
    diagnoses.role,
    t4.system,
    t4.code,
    t4.category,
    t4.analysis_category,
    t4.known,
    t4.title
  FROM store.diagnoses AS diagnoses
  INNER JOIN (
    SELECT
      *
    FROM store.codes AS codes
    WHERE
      NOT (
        codes.known
      )
  ) AS t4
    ON diagnoses.code_key = t4.code_key
) AS t5
GROUP BY
  1,
  2,
  3
