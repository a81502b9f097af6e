-- core.drugs: view, version 2, compiled from models/registry/core.py
-- One row per prescription or purchase.
-- Reads: store.drugs, store.persons
--   person_id [TEXT] The person's id, exactly as given.
--   date [DATE] Day of the prescription or purchase.
--   atc [TEXT] ATC code in upper case.
--   name [TEXT] Name of the drug.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.

SELECT persons.person_id, drugs.date, drugs.atc, drugs.name, drugs.person_key
FROM store.drugs
INNER JOIN store.persons ON drugs.person_key = persons.person_key
