-- core.diagnoses: view, version 2, compiled from models/registry/core.py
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
--   present_on_admission [BOOLEAN] Whether the person had it on arrival; null where the source does not say.

WITH diagnoses_joined AS (
  SELECT
    diagnoses.person_key,
    diagnoses.stay_key,
    diagnoses.code_key,
    diagnoses.date,
    diagnoses.role,
    diagnoses.present_on_admission,
    persons.person_id,
    stays.stay_id
  FROM store.diagnoses
  INNER JOIN store.persons ON diagnoses.person_key = persons.person_key
  LEFT OUTER JOIN store.stays ON diagnoses.stay_key = stays.stay_key
)
SELECT
  diagnoses_joined.person_id,
  diagnoses_joined.stay_id,
  codes.code,
  diagnoses_joined.date,
  diagnoses_joined.role,
  codes.system,
  codes.category,
  codes.title,
  codes.known,
  diagnoses_joined.person_key,
  diagnoses_joined.stay_key,
  diagnoses_joined.present_on_admission
FROM diagnoses_joined
INNER JOIN store.codes ON diagnoses_joined.code_key = codes.code_key
