-- work.risk_entries: portable table, version 1, compiled from models/risk/cohort.py
-- The entries into the cohort of the risk models.
-- Reads: cohorts.members, settings.risk_cohort, work.risk_diabetes_events
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   index_date [DATE] Day on which the entry is settled; for the built-in cohort, the second sign of diabetes.

SELECT
  *
FROM (
  SELECT
    t7.person_key,
    t7.date AS index_date
  FROM (
    SELECT
      t5.person_key,
      t5.date,
      t5.metformin,
      t5.void_after,
      ROW_NUMBER() OVER (
        PARTITION BY t5.person_key
        ORDER BY t5.date ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1 AS place
    FROM (
      SELECT
        *
      FROM work.risk_diabetes_events AS risk_diabetes_events
      WHERE
        (
          risk_diabetes_events.void_after IS NULL
        ) OR (
          risk_diabetes_events.void_after > risk_diabetes_events.date
        )
    ) AS t5
  ) AS t7
  WHERE
    t7.place = 1
) AS t10
UNION ALL
SELECT
  *
FROM (
  SELECT DISTINCT
    *
  FROM (
    SELECT
      members.person_key,
      CAST(CAST(members.index_date AS TIMESTAMP) + TO_DAYS(t6.delay_days) AS DATE) AS index_date
    FROM cohorts.members AS members
    INNER JOIN (
      SELECT
        *
      FROM settings.risk_cohort AS risk_cohort
      WHERE
        NOT (
          risk_cohort.built_in
        )
    ) AS t6
      ON members.cohort = t6.cohort
  ) AS t8
) AS t9
