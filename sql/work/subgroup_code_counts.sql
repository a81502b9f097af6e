-- work.subgroup_code_counts: view, version 2, compiled from models/subgroups/cohorts.py
-- How many distinct diagnoses each person has, rare ones included.
-- Reads: subgroups.cohort, work.subgroup_diagnoses
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   age_band [TEXT] Age band at the index date, such as 60-69.
--   codes [BIGINT] Distinct diagnoses in the window, with the index disease.

WITH subgroup_diagnoses_by_person AS (
  SELECT index_code, person_key, COUNT(*) AS codes
  FROM work.subgroup_diagnoses
  GROUP BY 1, 2
)
SELECT
  cohort.index_code,
  cohort.person_key,
  cohort.age_band,
  COALESCE(subgroup_diagnoses_by_person.codes, 0) AS codes
FROM subgroups.cohort
LEFT OUTER JOIN subgroup_diagnoses_by_person
  ON cohort.index_code = subgroup_diagnoses_by_person.index_code
  AND cohort.person_key = subgroup_diagnoses_by_person.person_key
