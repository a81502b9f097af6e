-- work.quality_years: view, version 2, compiled from models/registry/quality.py
-- Kept rows by input table and year, including years with none. Empty unless the calendar is shared.
-- Reads: store.source, work.quality_days
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   year [INT] The calendar year.
--   rows [BIGINT] Kept rows dated in the year. A stay counts on its last day.
--   days [BIGINT] Days of the year between the table's first and last date.

WITH quality_days_filtered AS (
  SELECT *
  FROM work.quality_days
  WHERE
    (
      SELECT MAX(calendar) AS "Max(calendar)"
      FROM store.source
    ) = 'shared'
),
quality_days_by_source AS (
  SELECT source, MIN(day) AS first_day, MAX(day) AS last_day
  FROM quality_days_filtered
  GROUP BY 1
),
quality_days_with_year AS (
  SELECT
    source,
    first_day,
    last_day,
    CAST(UNNEST(RANGE(EXTRACT(year FROM first_day), EXTRACT(year FROM last_day) + 1, 1)) AS INT) AS year
  FROM quality_days_by_source
),
quality_days_by_year AS (
  SELECT source, EXTRACT(year FROM day) AS year, SUM(rows) AS rows
  FROM quality_days_filtered
  GROUP BY 1, 2
)
SELECT
  quality_days_with_year.source,
  quality_days_with_year.year,
  COALESCE(quality_days_by_year.rows, 0) AS rows,
  DATE_DIFF(
    'DAY',
    GREATEST(quality_days_with_year.first_day, MAKE_DATE(quality_days_with_year.year, 1, 1)),
    LEAST(quality_days_with_year.last_day, MAKE_DATE(quality_days_with_year.year, 12, 31))
  ) + 1 AS days
FROM quality_days_with_year
LEFT OUTER JOIN quality_days_by_year
  ON quality_days_with_year.source = quality_days_by_year.source
  AND quality_days_with_year.year = quality_days_by_year.year
