-- work.subgroup_lab_tests: table, version 1, compiled from models/subgroups/traits.py
-- The commonest tests of each index disease.
-- Reads: settings.subgroup_labs, work.subgroup_lab_results
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   persons [BIGINT] Persons with a value near the index date.

SELECT
  t6.index_code,
  t6.test,
  t6.unit,
  t6.persons
FROM (
  SELECT
    t5.index_code,
    t5.test,
    t5.unit,
    t5.persons,
    t5.place,
    subgroup_labs.lab_tests,
    subgroup_labs.lab_window_months,
    subgroup_labs.lab_min_persons
  FROM (
    SELECT
      t3.index_code,
      t3.test,
      t3.unit,
      t3.persons,
      ROW_NUMBER() OVER (
        PARTITION BY t3.index_code
        ORDER BY t3.persons DESC, t3.test ASC, t3.unit ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1 AS place
    FROM (
      SELECT
        subgroup_lab_results.index_code,
        subgroup_lab_results.test,
        subgroup_lab_results.unit,
        COUNT(DISTINCT subgroup_lab_results.person_key) AS persons
      FROM work.subgroup_lab_results AS subgroup_lab_results
      GROUP BY
        1,
        2,
        3
    ) AS t3
  ) AS t5
  CROSS JOIN settings.subgroup_labs AS subgroup_labs
) AS t6
WHERE
  t6.place < t6.lab_tests
