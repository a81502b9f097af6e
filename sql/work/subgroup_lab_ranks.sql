-- work.subgroup_lab_ranks: view, version 1, compiled from models/subgroups/traits.py
-- Each value's rank within its index disease and test.
-- Reads: subgroups.lab_values
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the values. Each unit of a test is compared on its own.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   value [DOUBLE] The result; the median where the day has several.
--   tied [BIGINT] Persons with this very value.
--   mid_rank [DOUBLE] The value's rank from 1, averaged over ties.

SELECT
  t2.*
  EXCLUDE (below)
FROM (
  SELECT
    t1.index_code,
    t1.test,
    t1.unit,
    t1.person_key,
    t1.value,
    t1.below,
    t1.tied,
    t1.below + (
      (
        t1.tied + 1
      ) / 2
    ) AS mid_rank
  FROM (
    SELECT
      lab_values.index_code,
      lab_values.test,
      lab_values.unit,
      lab_values.person_key,
      lab_values.value,
      RANK() OVER (
        PARTITION BY lab_values.index_code, lab_values.test, lab_values.unit
        ORDER BY lab_values.value ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1 AS below,
      COUNT(lab_values.value) OVER (
        PARTITION BY lab_values.index_code, lab_values.test, lab_values.unit, lab_values.value
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) AS tied
    FROM subgroups.lab_values AS lab_values
  ) AS t1
) AS t2
