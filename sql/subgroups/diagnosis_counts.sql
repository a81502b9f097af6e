-- subgroups.diagnosis_counts: table, version 2, compiled from models/subgroups/cohorts.py
-- Diagnoses per person, by age band.
-- Reads: work.subgroup_code_counts
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   age_band [TEXT] Age band at the index date, such as 60-69.
--   codes [BIGINT] Distinct diagnoses in the window, with the index disease.
--   persons [BIGINT] Persons with exactly this many diagnoses.

SELECT index_code, age_band, codes, COUNT(*) AS persons
FROM work.subgroup_code_counts
GROUP BY 1, 2, 3
