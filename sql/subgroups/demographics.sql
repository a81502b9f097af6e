-- subgroups.demographics: view, version 2, compiled from models/subgroups/cohorts.py
-- The age and sex distribution of each index disease.
-- Reads: subgroups.cohort
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   age_band [TEXT] Age band at the index date, such as 60-69.
--   sex [TEXT] F, M, or null where unknown.
--   persons [BIGINT] Persons of this age band and sex.

SELECT index_code, age_band, sex, COUNT(*) AS persons
FROM subgroups.cohort
GROUP BY 1, 2, 3
