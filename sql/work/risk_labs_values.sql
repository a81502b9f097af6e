-- work.risk_labs_values: portable table, version 2, compiled from models/risk/features.py
-- The level, trend and number of each lab test's results during the observation. Units are never pooled.
-- Reads: store.labs, work.risk_instances, work.risk_labs_list
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   level [REAL] Mean of the results during the observation.
--   trend [REAL] Their least-squares slope, per year; null without results on two days.
--   count [INT] Their number.

WITH risk_instances_rows AS (
  SELECT instance_key, person_key, observation_start, observation_end
  FROM work.risk_instances
),
labs_filtered AS (
  SELECT *
  FROM store.labs
  WHERE ABS(value) < 1e+30
),
risk_labs_list_distinct AS (
  SELECT DISTINCT item, name, detail
  FROM work.risk_labs_list
),
labs_with_y AS (
  SELECT
    labs_filtered.person_key,
    labs_filtered.date,
    risk_labs_list_distinct.item,
    CAST(CAST(labs_filtered.value AS REAL) AS DOUBLE) AS y
  FROM labs_filtered
  INNER JOIN risk_labs_list_distinct
    ON labs_filtered.test = risk_labs_list_distinct.name
    AND labs_filtered.unit = risk_labs_list_distinct.detail
),
labs_filtered_2 AS (
  SELECT *
  FROM labs_with_y
  WHERE
    date >= (
      SELECT MIN(observation_start) AS "Min(observation_start)"
      FROM risk_instances_rows
    )
    AND date < (
      SELECT MAX(observation_end) AS "Max(observation_end)"
      FROM risk_instances_rows
    )
),
labs_with_x AS (
  SELECT
    risk_instances_rows.instance_key,
    labs_filtered_2.item,
    labs_filtered_2.y,
    CAST(DATE_DIFF('DAY', risk_instances_rows.observation_start, labs_filtered_2.date) AS DOUBLE) AS x
  FROM labs_filtered_2
  INNER JOIN risk_instances_rows
    ON labs_filtered_2.person_key = risk_instances_rows.person_key
    AND labs_filtered_2.date >= risk_instances_rows.observation_start
    AND labs_filtered_2.date < risk_instances_rows.observation_end
),
labs_by_item AS (
  SELECT instance_key, item, COUNT(*) AS n, SUM(x) AS x, SUM(y) AS y, SUM(x * x) AS xx, SUM(x * y) AS xy
  FROM labs_with_x
  GROUP BY 1, 2
)
SELECT
  instance_key,
  item,
  CAST(y / n AS REAL) AS level,
  CAST((n * xy - x * y) / NULLIF(n * xx - x * x, 0) * 365.25 AS REAL) AS trend,
  CAST(n AS INT) AS count
FROM labs_by_item
