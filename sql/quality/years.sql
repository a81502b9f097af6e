-- quality.years: view, version 2, compiled from models/registry/quality.py
-- Kept rows by input table and year, with sudden changes marked. Empty unless the calendar is shared.
-- Reads: work.quality_years
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   year [INT] The calendar year.
--   rows [BIGINT] Kept rows dated in the year. A stay counts on its last day.
--   days [BIGINT] Days of the year between the table's first and last date.
--   change [DOUBLE] Relative change in rows per day since the year before.
--   jump [BOOLEAN] Whether rows per day rose or fell by a factor of over 1.3, and by over 4 standard errors.

WITH quality_years_with_days_before AS (
  SELECT
    source,
    year,
    rows,
    days,
    LAG(rows) OVER (
      PARTITION BY source
      ORDER BY year ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS rows_before,
    LAG(days) OVER (
      PARTITION BY source
      ORDER BY year ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS days_before
  FROM work.quality_years
)
SELECT
  source,
  year,
  rows,
  days,
  rows / days / NULLIF(rows_before / days_before, 0) - 1 AS change,
  COALESCE(
    GREATEST(rows / days, rows_before / days_before) > LEAST(rows / days, rows_before / days_before) * 1.3
    AND ABS(rows / days - rows_before / days_before) > SQRT((rows + rows_before) / (days * days_before)) * 4,
    FALSE
  ) AS jump
FROM quality_years_with_days_before
