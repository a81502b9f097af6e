-- codes.lists: view, version 1, compiled from models/codes/tables.py
-- The diagnosis codes in the data that each list under [codes] holds.
-- Reads: store.codes, store.diagnoses, work.codes_members
--   list [TEXT] Name of the code list.
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.
--   diagnoses [BIGINT] Number of recorded diagnoses with this code.

SELECT
  codes_members.list,
  codes.system,
  codes.code,
  codes.title,
  t6.diagnoses
FROM work.codes_members AS codes_members
INNER JOIN store.codes AS codes
  ON codes_members.code_key = codes.code_key
INNER JOIN (
  SELECT
    diagnoses.code_key,
    COUNT(*) AS diagnoses
  FROM store.diagnoses AS diagnoses
  GROUP BY
    1
) AS t6
  ON codes_members.code_key = t6.code_key
