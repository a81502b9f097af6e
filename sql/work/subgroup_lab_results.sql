-- work.subgroup_lab_results: portable table, version 2, compiled from models/subgroups/labs.py
-- Each person's results of each test on the day nearest the index date; of two such days, the earlier.
-- Reads: settings.subgroup_labs, store.labs, work.subgroup_eligible
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   value [DOUBLE] The result.
--   days [BIGINT] Days from the index date.

WITH subgroup_eligible_with_last_day AS (
  SELECT
    subgroup_eligible.index_code,
    subgroup_eligible.person_key,
    subgroup_eligible.index_date,
    CAST(CAST(subgroup_eligible.index_date AS TIMESTAMP) + TO_MONTHS(-(
      subgroup_labs.lab_window_months
    )) AS DATE) AS first_day,
    CAST(CAST(subgroup_eligible.index_date AS TIMESTAMP) + TO_MONTHS(subgroup_labs.lab_window_months) AS DATE) AS last_day
  FROM work.subgroup_eligible
  CROSS JOIN settings.subgroup_labs
  WHERE subgroup_labs.lab_tests > 0
),
subgroup_eligible_with_days AS (
  SELECT
    subgroup_eligible_with_last_day.index_code,
    labs.test,
    labs.unit,
    subgroup_eligible_with_last_day.person_key,
    labs.value,
    DATE_DIFF('DAY', subgroup_eligible_with_last_day.index_date, labs.date) AS days
  FROM subgroup_eligible_with_last_day
  INNER JOIN store.labs ON subgroup_eligible_with_last_day.person_key = labs.person_key
  WHERE
    labs.date >= subgroup_eligible_with_last_day.first_day
    AND labs.date <= subgroup_eligible_with_last_day.last_day
)
SELECT *
FROM subgroup_eligible_with_days
QUALIFY
  RANK() OVER (
    PARTITION BY subgroup_eligible_with_days.index_code, subgroup_eligible_with_days.test, subgroup_eligible_with_days.unit, subgroup_eligible_with_days.person_key
    ORDER BY ABS(subgroup_eligible_with_days.days) ASC, subgroup_eligible_with_days.days ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 = 0
