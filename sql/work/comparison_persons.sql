-- work.comparison_persons: view, version 2, compiled from models/phenotypes/persons.py
-- The sex and age of the persons of the cohort.
-- Reads: work.phenotype_persons
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   sex [TEXT] F, M, or null where unknown.
--   age [DOUBLE] Age in years, with its fraction, at the start; without dates, at the first stay.

SELECT person_key, sex, age
FROM work.phenotype_persons
WHERE in_cohort
