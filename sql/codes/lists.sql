-- codes.lists: view, version 2, compiled from models/codes/tables.py
-- The diagnosis codes in the data that each list under [codes] holds.
-- Reads: store.codes, store.diagnoses, work.codes_members
--   list [TEXT] Name of the code list.
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.
--   diagnoses [BIGINT] Number of recorded diagnoses with this code.

WITH diagnoses_by_code AS (
  SELECT code_key, COUNT(*) AS diagnoses
  FROM store.diagnoses
  GROUP BY 1
)
SELECT codes_members.list, codes.system, codes.code, codes.title, diagnoses_by_code.diagnoses
FROM work.codes_members
INNER JOIN store.codes ON codes_members.code_key = codes.code_key
INNER JOIN diagnoses_by_code ON codes_members.code_key = diagnoses_by_code.code_key
