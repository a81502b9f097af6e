-- subgroups.lab_values: view, version 2, compiled from models/subgroups/labs.py
-- The lab values that are compared: one per index disease, person, test and unit.
-- Reads: store.persons, work.subgroup_lab_results, work.subgroup_lab_tests
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   days [BIGINT] Days from the index date.
--   value [DOUBLE] The result; the median where the day has several.

WITH subgroup_lab_results_by_days AS (
  SELECT
    subgroup_lab_results.index_code,
    subgroup_lab_results.test,
    subgroup_lab_results.unit,
    subgroup_lab_results.person_key,
    subgroup_lab_results.days,
    QUANTILE_CONT(subgroup_lab_results.value, 0.5) AS value
  FROM work.subgroup_lab_results
  SEMI JOIN work.subgroup_lab_tests
    ON subgroup_lab_results.index_code = subgroup_lab_tests.index_code
    AND subgroup_lab_results.test = subgroup_lab_tests.test
    AND subgroup_lab_results.unit = subgroup_lab_tests.unit
  GROUP BY 1, 2, 3, 4, 5
)
SELECT
  subgroup_lab_results_by_days.index_code,
  subgroup_lab_results_by_days.test,
  subgroup_lab_results_by_days.unit,
  subgroup_lab_results_by_days.person_key,
  persons.person_id,
  subgroup_lab_results_by_days.days,
  subgroup_lab_results_by_days.value
FROM subgroup_lab_results_by_days
INNER JOIN store.persons ON subgroup_lab_results_by_days.person_key = persons.person_key
