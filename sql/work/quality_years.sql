-- work.quality_years: view, version 1, compiled from models/registry/quality.py
-- Kept rows by input table and year, including years with none. Empty unless the calendar is shared.
-- Reads: store.source, work.quality_days
--   source [TEXT] The input table: persons, stays, diagnoses, procedures, labs or drugs.
--   year [INT] The calendar year.
--   rows [BIGINT] Kept rows dated in the year. A stay counts on its last day.
--   days [BIGINT] Days of the year between the table's first and last date.

WITH t3 AS (
  SELECT
    *
  FROM work.quality_days AS quality_days
  WHERE
    (
      SELECT
        MAX(source.calendar) AS "Max(calendar)"
      FROM store.source AS source
    ) = 'shared'
)
SELECT
  t9.source,
  t9.year,
  COALESCE(t7.rows, 0) AS rows,
  DATE_DIFF(
    'DAY',
    GREATEST(t9.first_day, MAKE_DATE(t9.year, 1, 1)),
    LEAST(t9.last_day, MAKE_DATE(t9.year, 12, 31))
  ) + 1 AS days
FROM (
  SELECT
    t5.source,
    t5.first_day,
    t5.last_day,
    CAST(UNNEST(
      RANGE(EXTRACT(year FROM t5.first_day), EXTRACT(year FROM t5.last_day) + 1, 1)
    ) AS INT) AS year
  FROM (
    SELECT
      t4.source,
      MIN(t4.day) AS first_day,
      MAX(t4.day) AS last_day
    FROM t3 AS t4
    GROUP BY
      1
  ) AS t5
) AS t9
LEFT OUTER JOIN (
  SELECT
    t4.source,
    EXTRACT(year FROM t4.day) AS year,
    SUM(t4.rows) AS rows
  FROM t3 AS t4
  GROUP BY
    1,
    2
) AS t7
  ON t9.source = t7.source AND t9.year = t7.year
