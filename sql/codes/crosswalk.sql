-- codes.crosswalk: view, version 2, compiled from models/codes/tables.py
-- Each ICD-9 code in the data with the ICD-10 category that the analyses use for it. Empty with no crosswalk.
-- Reads: store.codes, store.diagnoses, work.codes_translations
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.
--   icd10_category [TEXT] The category chosen; null if unmapped.
--   status [TEXT] unique; ambiguous (its alternatives lie in several categories); combination (it needs further categories beside the chosen one); or unmapped.
--   candidates [TEXT] Every ICD-10 category that the crosswalk gives for the code, separated by spaces.
--   diagnoses [BIGINT] Number of recorded diagnoses with this code.

WITH diagnoses_by_code AS (
  SELECT code_key, COUNT(*) AS diagnoses
  FROM store.diagnoses
  GROUP BY 1
)
SELECT
  codes.code,
  codes.title,
  codes.analysis_category AS icd10_category,
  codes_translations.status,
  codes_translations.candidates,
  diagnoses_by_code.diagnoses
FROM work.codes_translations
INNER JOIN store.codes ON codes_translations.code_key = codes.code_key
INNER JOIN diagnoses_by_code ON codes_translations.code_key = diagnoses_by_code.code_key
