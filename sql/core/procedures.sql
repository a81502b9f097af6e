-- core.procedures: view, version 1, compiled from models/registry/core.py
-- One row per recorded procedure.
-- Reads: store.persons, store.procedures, store.stays
--   person_id [TEXT] The person's id, exactly as given.
--   stay_id [TEXT] The stay's id, exactly as given; null for a stay inferred from diagnoses.
--   code [TEXT] Procedure code in upper case with no dot.
--   date [DATE] Day of the procedure: its own date, or else the last day of its stay.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.

SELECT
  t8.person_id,
  t8.stay_id,
  t8.code,
  t8.date,
  t8.person_key,
  t8.stay_key
FROM (
  SELECT
    procedures.person_key,
    procedures.stay_key,
    procedures.code,
    procedures.date,
    t6.person_id,
    t7.stay_id
  FROM store.procedures AS procedures
  INNER JOIN (
    SELECT
      persons.person_key,
      persons.person_id
    FROM store.persons AS persons
  ) AS t6
    ON procedures.person_key = t6.person_key
  LEFT OUTER JOIN (
    SELECT
      stays.stay_key,
      stays.stay_id
    FROM store.stays AS stays
  ) AS t7
    ON procedures.stay_key = t7.stay_key
) AS t8
