-- work.risk_labs_values: portable table, version 1, compiled from models/risk/features.py
-- The level, trend and number of each lab test's results during the observation. Units are never pooled.
-- Reads: store.labs, work.risk_instances, work.risk_labs_list
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   level [REAL] Mean of the results during the observation.
--   trend [REAL] Their least-squares slope, per year; null without results on two days.
--   count [INT] Their number.

WITH t3 AS (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.observation_start,
    risk_instances.observation_end
  FROM work.risk_instances AS risk_instances
)
SELECT
  t17.instance_key,
  t17.item,
  CAST(t17.y / t17.n AS REAL) AS level,
  CAST((
    (
      (
        t17.n * t17.xy
      ) - (
        t17.x * t17.y
      )
    ) / NULLIF((
      t17.n * t17.xx
    ) - (
      t17.x * t17.x
    ), 0)
  ) * 365.25 AS REAL) AS trend,
  CAST(t17.n AS INT) AS count
FROM (
  SELECT
    t16.instance_key,
    t16.item,
    COUNT(*) AS n,
    SUM(t16.x) AS x,
    SUM(t16.y) AS y,
    SUM(t16.x * t16.x) AS xx,
    SUM(t16.x * t16.y) AS xy
  FROM (
    SELECT
      t15.instance_key,
      t15.item,
      t15.y,
      CAST(DATE_DIFF('DAY', t15.observation_start, t15.date) AS DOUBLE) AS x
    FROM (
      SELECT
        t14.person_key,
        t14.date,
        t14.item,
        t14.y,
        t7.instance_key,
        t7.observation_start,
        t7.observation_end
      FROM (
        SELECT
          *
        FROM (
          SELECT
            t9.person_key,
            t9.date,
            t6.item,
            CAST(CAST(t9.value AS REAL) AS DOUBLE) AS y
          FROM (
            SELECT
              *
            FROM store.labs AS labs
            WHERE
              ABS(labs.value) < 1e+30
          ) AS t9
          INNER JOIN (
            SELECT DISTINCT
              risk_labs_list.item,
              risk_labs_list.name,
              risk_labs_list.detail
            FROM work.risk_labs_list AS risk_labs_list
          ) AS t6
            ON t9.test = t6.name AND t9.unit = t6.detail
        ) AS t12
        WHERE
          t12.date >= (
            SELECT
              MIN(t5.observation_start) AS "Min(observation_start)"
            FROM t3 AS t5
          )
          AND t12.date < (
            SELECT
              MAX(t5.observation_end) AS "Max(observation_end)"
            FROM t3 AS t5
          )
      ) AS t14
      INNER JOIN t3 AS t7
        ON t14.person_key = t7.person_key
        AND t14.date >= t7.observation_start
        AND t14.date < t7.observation_end
    ) AS t15
  ) AS t16
  GROUP BY
    1,
    2
) AS t17
