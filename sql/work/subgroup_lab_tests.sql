-- work.subgroup_lab_tests: table, version 2, compiled from models/subgroups/labs.py
-- The commonest tests of each index disease.
-- Reads: settings.subgroup_labs, work.subgroup_lab_results
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   persons [BIGINT] Persons with a value near the index date.

WITH subgroup_lab_results_by_unit AS (
  SELECT index_code, test, unit, COUNT(DISTINCT person_key) AS persons
  FROM work.subgroup_lab_results
  GROUP BY 1, 2, 3
),
subgroup_lab_results_with_place AS (
  SELECT
    index_code,
    test,
    unit,
    persons,
    ROW_NUMBER() OVER (
      PARTITION BY index_code
      ORDER BY persons DESC, test ASC, unit ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS place
  FROM subgroup_lab_results_by_unit
)
SELECT
  subgroup_lab_results_with_place.index_code,
  subgroup_lab_results_with_place.test,
  subgroup_lab_results_with_place.unit,
  subgroup_lab_results_with_place.persons
FROM subgroup_lab_results_with_place
CROSS JOIN settings.subgroup_labs
WHERE subgroup_lab_results_with_place.place < subgroup_labs.lab_tests
