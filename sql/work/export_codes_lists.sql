-- work.export_codes_lists: view, version 1, compiled from models/codes/exports.py
-- The codes that somebody has, with their persons.
-- Reads: codes.lists, store.codes, store.diagnoses
--   list [TEXT] Name of the code list.
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.
--   diagnoses [BIGINT] Number of recorded diagnoses with this code.
--   persons [BIGINT] Persons with the code.

WITH diagnoses_by_held AS (
  SELECT codes.code, codes.system AS held, COUNT(DISTINCT diagnoses.person_key) AS persons
  FROM store.diagnoses
  INNER JOIN store.codes ON diagnoses.code_key = codes.code_key
  WHERE
    codes.code IN (
      SELECT code
      FROM codes.lists
    )
  GROUP BY 1, 2
),
lists_joined AS (
  SELECT
    lists.list,
    lists.system,
    lists.code,
    lists.title,
    lists.diagnoses,
    diagnoses_by_held.held,
    diagnoses_by_held.persons
  FROM codes.lists
  INNER JOIN diagnoses_by_held
    ON lists.code = diagnoses_by_held.code AND diagnoses_by_held.held = lists.system
)
SELECT lists_joined.* EXCLUDE (held)
FROM lists_joined
