-- quality.years: view, version 1, compiled from models/registry/quality.py
-- Kept rows by input table and year, with sudden changes marked. Empty unless the calendar is shared.
-- Reads: work.quality_years
--   source [TEXT] The input table: persons, stays, diagnoses, procedures, labs or drugs.
--   year [INT] The calendar year.
--   rows [BIGINT] Kept rows dated in the year. A stay counts on its last day.
--   days [BIGINT] Days of the year between the table's first and last date.
--   change [DOUBLE] Relative change in rows per day since the year before.
--   jump [BOOLEAN] Whether rows per day rose or fell by a factor of over 1.3, and by over 4 standard errors.

SELECT
  t1.source,
  t1.year,
  t1.rows,
  t1.days,
  (
    (
      t1.rows / t1.days
    ) / NULLIF(t1.rows_before / t1.days_before, 0)
  ) - 1 AS change,
  COALESCE(
    (
      GREATEST(t1.rows / t1.days, t1.rows_before / t1.days_before) > (
        LEAST(t1.rows / t1.days, t1.rows_before / t1.days_before) * 1.3
      )
    )
    AND (
      ABS((
        t1.rows / t1.days
      ) - (
        t1.rows_before / t1.days_before
      )) > (
        SQRT((
          t1.rows + t1.rows_before
        ) / (
          t1.days * t1.days_before
        )) * 4
      )
    ),
    FALSE
  ) AS jump
FROM (
  SELECT
    quality_years.source,
    quality_years.year,
    quality_years.rows,
    quality_years.days,
    LAG(quality_years.rows) OVER (
      PARTITION BY quality_years.source
      ORDER BY quality_years.year ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS rows_before,
    LAG(quality_years.days) OVER (
      PARTITION BY quality_years.source
      ORDER BY quality_years.year ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS days_before
  FROM work.quality_years AS quality_years
) AS t1
