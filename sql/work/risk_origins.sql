-- work.risk_origins: view, version 1, compiled from models/risk/cohort.py
-- Where the rolling windows start: once for each person, or once for each cohort entry.
-- Reads: settings.risk_windows, store.stays, work.risk_entries
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   origin [DATE] The day that the person's windows count from.

WITH t7 AS (
  SELECT
    risk_entries.person_key,
    risk_entries.index_date,
    t6.anchor,
    t6.start
  FROM work.risk_entries AS risk_entries
  CROSS JOIN (
    SELECT DISTINCT
      risk_windows.anchor,
      risk_windows.start
    FROM settings.risk_windows AS risk_windows
  ) AS t6
)
SELECT
  *
FROM (
  SELECT
    t14.person_key,
    MIN(t14.end_date) AS origin
  FROM (
    SELECT
      stays.stay_key,
      stays.person_key,
      stays.stay_id,
      stays.start_date,
      stays.end_date,
      stays.sequence,
      stays.kind,
      stays.age,
      stays.died,
      t11.index_date,
      t11.anchor,
      t11.start
    FROM store.stays AS stays
    INNER JOIN (
      SELECT
        *
      FROM t7 AS t8
      WHERE
        t8.anchor = 'first_stay'
    ) AS t11
      ON stays.person_key = t11.person_key
  ) AS t14
  GROUP BY
    1
) AS t15
UNION ALL
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT DISTINCT
      t8.person_key,
      t8.start AS origin
    FROM t7 AS t8
    WHERE
      t8.anchor = 'calendar'
  ) AS t9
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      t8.person_key,
      CAST(CAST(t8.index_date AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) AS origin
    FROM t7 AS t8
    WHERE
      t8.anchor = 'index'
  ) AS t12
) AS t13
