-- work.burden_measures: view, version 1, compiled from models/burden/measures.py
-- Every measure, also for both sexes and for all ages.
-- Reads: work.burden_cells
--   measure [TEXT] incidence, prevalence or multimorbidity.
--   disease [TEXT] A category, or an entry of `diseases`. For multimorbidity, a number of conditions, or 2+.
--   year [INT] The calendar year. Null where dates are shifted.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   numerator [BIGINT] The cases.
--   denominator [BIGINT] Days at risk for incidence, and otherwise persons; null where it is not known.

WITH burden_cells_by_sex AS (
  SELECT
    measure,
    disease,
    year,
    sex,
    SUM(numerator) AS numerator,
    CASE WHEN COUNT(denominator) = COUNT(*) THEN SUM(denominator) END AS denominator
  FROM work.burden_cells
  GROUP BY 1, 2, 3, 4
),
burden_cells_by_age_band AS (
  SELECT
    measure,
    disease,
    year,
    age_band,
    SUM(numerator) AS numerator,
    CASE WHEN COUNT(denominator) = COUNT(*) THEN SUM(denominator) END AS denominator
  FROM work.burden_cells
  GROUP BY 1, 2, 3, 4
),
burden_cells_by_year AS (
  SELECT
    measure,
    disease,
    year,
    SUM(numerator) AS numerator,
    CASE WHEN COUNT(denominator) = COUNT(*) THEN SUM(denominator) END AS denominator
  FROM work.burden_cells
  GROUP BY 1, 2, 3
)
SELECT *
FROM work.burden_cells
UNION ALL
SELECT measure, disease, year, sex, 'all' AS age_band, numerator, denominator
FROM burden_cells_by_sex
UNION ALL
SELECT measure, disease, year, 'all' AS sex, age_band, numerator, denominator
FROM burden_cells_by_age_band
UNION ALL
SELECT measure, disease, year, 'all' AS sex, 'all' AS age_band, numerator, denominator
FROM burden_cells_by_year
