-- work.phenotype_hospital_deaths: view, version 1, compiled from models/phenotypes/persons.py
-- The persons who died on the last day of a stay, unless the stay is known to have ended otherwise.
-- Reads: store.persons, store.stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.

WITH stays_filtered AS (
  SELECT *
  FROM store.stays
  WHERE COALESCE(died, TRUE)
)
SELECT persons.person_key
FROM store.persons
SEMI JOIN stays_filtered
  ON persons.person_key = stays_filtered.person_key
  AND persons.death_date = stays_filtered.end_date
