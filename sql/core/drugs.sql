-- core.drugs: view, version 1, compiled from models/registry/core.py
-- One row per prescription or purchase.
-- Reads: store.drugs, store.persons
--   person_id [TEXT] The person's id, exactly as given.
--   date [DATE] Day of the prescription or purchase.
--   atc [TEXT] ATC code in upper case.
--   name [TEXT] Name of the drug.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.

SELECT
  t5.person_id,
  t5.date,
  t5.atc,
  t5.name,
  t5.person_key
FROM (
  SELECT
    drugs.person_key,
    drugs.date,
    drugs.atc,
    drugs.name,
    t4.person_id
  FROM store.drugs AS drugs
  INNER JOIN (
    SELECT
      persons.person_key,
      persons.person_id
    FROM store.persons AS persons
  ) AS t4
    ON drugs.person_key = t4.person_key
) AS t5
