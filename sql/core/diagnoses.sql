-- core.diagnoses: view, version 1, compiled from models/registry/core.py
-- One row per recorded diagnosis.
-- Reads: store.codes, store.diagnoses, store.persons, store.stays
--   person_id [TEXT] The person's id, exactly as given.
--   stay_id [TEXT] The stay's id, exactly as given; null for a stay inferred from diagnoses.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   role [TEXT] primary, secondary, or null where the source has no roles.
--   system [TEXT] Code system: icd9 or icd10.
--   category [TEXT] The code's first three characters; four for an ICD-9 E code.
--   title [TEXT] What the code means.
--   known [BOOLEAN] Whether the code system has this code.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.

SELECT
  t12.person_id,
  t12.stay_id,
  codes.code,
  t12.date,
  t12.role,
  codes.system,
  codes.category,
  codes.title,
  codes.known,
  t12.person_key,
  t12.stay_key
FROM (
  SELECT
    t10.person_id,
    t10.stay_id,
    t10.date,
    t10.role,
    t10.code_key,
    t10.person_key,
    t10.stay_key
  FROM (
    SELECT
      diagnoses.person_key,
      diagnoses.stay_key,
      diagnoses.code_key,
      diagnoses.date,
      diagnoses.role,
      t8.person_id,
      t9.stay_id
    FROM store.diagnoses AS diagnoses
    INNER JOIN (
      SELECT
        persons.person_key,
        persons.person_id
      FROM store.persons AS persons
    ) AS t8
      ON diagnoses.person_key = t8.person_key
    LEFT OUTER JOIN (
      SELECT
        stays.stay_key,
        stays.stay_id
      FROM store.stays AS stays
    ) AS t9
      ON diagnoses.stay_key = t9.stay_key
  ) AS t10
) AS t12
INNER JOIN store.codes AS codes
  ON t12.code_key = codes.code_key
