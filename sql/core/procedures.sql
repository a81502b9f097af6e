-- core.procedures: view, version 2, compiled from models/registry/core.py
-- One row per recorded procedure.
-- Reads: store.persons, store.procedures, store.stays
--   person_id [TEXT] The person's id, exactly as given.
--   stay_id [TEXT] The stay's id, exactly as given; null for a stay inferred from diagnoses.
--   code [TEXT] Procedure code in upper case with no dot.
--   date [DATE] Day of the procedure: its own date, or else the last day of its stay.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.

SELECT
  persons.person_id,
  stays.stay_id,
  procedures.code,
  procedures.date,
  procedures.person_key,
  procedures.stay_key
FROM store.procedures
INNER JOIN store.persons ON procedures.person_key = persons.person_key
LEFT OUTER JOIN store.stays ON procedures.stay_key = stays.stay_key
