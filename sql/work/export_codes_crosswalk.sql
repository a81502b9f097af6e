-- work.export_codes_crosswalk: view, version 1, compiled from models/codes/exports.py
-- The codes that somebody has, with their persons.
-- Reads: codes.crosswalk, store.codes, store.diagnoses
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.
--   icd10_category [TEXT] The category chosen; null if unmapped.
--   status [TEXT] unique; ambiguous (its alternatives lie in several categories); combination (it needs further categories beside the chosen one); or unmapped.
--   candidates [TEXT] Every ICD-10 category that the crosswalk gives for the code, separated by spaces.
--   diagnoses [BIGINT] Number of recorded diagnoses with this code.
--   persons [BIGINT] Persons with the code.

WITH diagnoses_by_held AS (
  SELECT codes.code, codes.system AS held, COUNT(DISTINCT diagnoses.person_key) AS persons
  FROM store.diagnoses
  INNER JOIN store.codes ON diagnoses.code_key = codes.code_key
  WHERE
    codes.code IN (
      SELECT code
      FROM codes.crosswalk
    )
  GROUP BY 1, 2
),
crosswalk_joined AS (
  SELECT
    crosswalk.code,
    crosswalk.title,
    crosswalk.icd10_category,
    crosswalk.status,
    crosswalk.candidates,
    crosswalk.diagnoses,
    diagnoses_by_held.held,
    diagnoses_by_held.persons
  FROM codes.crosswalk
  INNER JOIN diagnoses_by_held ON crosswalk.code = diagnoses_by_held.code AND diagnoses_by_held.held = 'icd9'
)
SELECT crosswalk_joined.* EXCLUDE (held)
FROM crosswalk_joined
