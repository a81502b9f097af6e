-- work.subgroup_lab_results: portable table, version 1, compiled from models/subgroups/traits.py
-- Each person's results of each test on the day nearest the index date; of two such days, the earlier.
-- Reads: settings.subgroup_labs, store.labs, work.subgroup_eligible
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   value [DOUBLE] The result.
--   days [BIGINT] Days from the index date.

SELECT
  *
FROM (
  SELECT
    t9.index_code,
    t9.test,
    t9.unit,
    t9.person_key,
    t9.value,
    DATE_DIFF('DAY', t9.index_date, t9.date) AS days
  FROM (
    SELECT
      t8.index_code,
      t8.person_key,
      t8.index_date,
      t8.first_day,
      t8.last_day,
      labs.date,
      labs.test,
      labs.unit,
      labs.value,
      labs.comparator
    FROM (
      SELECT
        t6.index_code,
        t6.person_key,
        t6.index_date,
        CAST(CAST(t6.index_date AS TIMESTAMP) + TO_MONTHS(-(
          t6.lab_window_months
        )) AS DATE) AS first_day,
        CAST(CAST(t6.index_date AS TIMESTAMP) + TO_MONTHS(t6.lab_window_months) AS DATE) AS last_day
      FROM (
        SELECT
          subgroup_eligible.index_code,
          subgroup_eligible.person_key,
          subgroup_eligible.person_id,
          subgroup_eligible.index_date,
          subgroup_eligible.window_end,
          subgroup_eligible.sex,
          subgroup_eligible.age,
          subgroup_labs.lab_tests,
          subgroup_labs.lab_window_months,
          subgroup_labs.lab_min_persons
        FROM work.subgroup_eligible AS subgroup_eligible
        CROSS JOIN settings.subgroup_labs AS subgroup_labs
      ) AS t6
      WHERE
        t6.lab_tests > 0
    ) AS t8
    INNER JOIN store.labs AS labs
      ON t8.person_key = labs.person_key
  ) AS t9
  WHERE
    t9.date >= t9.first_day AND t9.date <= t9.last_day
) AS t10
QUALIFY
  (
    RANK() OVER (
      PARTITION BY t10.index_code, t10.test, t10.unit, t10.person_key
      ORDER BY ABS(t10.days) ASC, t10.days ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1
  ) = 0
