-- work.subgroup_lab_ranks: view, version 2, compiled from models/subgroups/labs.py
-- Each value's rank within its index disease and test.
-- Reads: subgroups.lab_values
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the values. Each unit of a test is compared on its own.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   value [DOUBLE] The result; the median where the day has several.
--   tied [BIGINT] Persons with this very value.
--   mid_rank [DOUBLE] The value's rank from 1, averaged over ties.

WITH lab_values_with_tied AS (
  SELECT
    index_code,
    test,
    unit,
    person_key,
    value,
    RANK() OVER (
      PARTITION BY index_code, test, unit
      ORDER BY value ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS below,
    COUNT(value) OVER (
      PARTITION BY index_code, test, unit, value
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS tied
  FROM subgroups.lab_values
),
lab_values_with_mid_rank AS (
  SELECT index_code, test, unit, person_key, value, below, tied, below + (tied + 1) / 2 AS mid_rank
  FROM lab_values_with_tied
)
SELECT lab_values_with_mid_rank.* EXCLUDE (below)
FROM lab_values_with_mid_rank
