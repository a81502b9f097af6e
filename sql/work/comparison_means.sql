-- work.comparison_means: view, version 1, compiled from models/phenotypes/comparison_groups.py
-- The mean and spread of each number in each arm.
-- Reads: work.comparison_cells
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   variable [TEXT] age, categories (diagnosis categories in the feature period), hospital_days, sex or region.
--   level [TEXT] The sex or region; null for the other variables.
--   persons [BIGINT] Persons of the arm; for a mean, those who have a value.
--   cases [BIGINT] Persons of the arm who have this sex or region; null for the other variables.
--   mean [DOUBLE] The mean, or the share with this sex or region.
--   sd [DOUBLE] Its standard deviation.

WITH hospital_days_sums AS (
  SELECT
    index_code,
    stage,
    arm,
    CAST(SUM(hospital_days_count) AS DOUBLE) AS count,
    CAST(SUM(hospital_days_sum) AS DOUBLE) AS sum,
    CAST(SUM(hospital_days_squares) AS DOUBLE) AS squares
  FROM work.comparison_cells
  GROUP BY 1, 2, 3
),
age_sums AS (
  SELECT
    index_code,
    stage,
    arm,
    CAST(SUM(age_count) AS DOUBLE) AS count,
    CAST(SUM(age_sum) AS DOUBLE) AS sum,
    CAST(SUM(age_squares) AS DOUBLE) AS squares
  FROM work.comparison_cells
  GROUP BY 1, 2, 3
),
categories_sums AS (
  SELECT
    index_code,
    stage,
    arm,
    CAST(SUM(categories_count) AS DOUBLE) AS count,
    CAST(SUM(categories_sum) AS DOUBLE) AS sum,
    CAST(SUM(categories_squares) AS DOUBLE) AS squares
  FROM work.comparison_cells
  GROUP BY 1, 2, 3
)
SELECT
  index_code,
  stage,
  arm,
  'hospital_days' AS variable,
  CAST(NULL AS TEXT) AS level,
  CAST(count AS BIGINT) AS persons,
  CAST(NULL AS BIGINT) AS cases,
  sum / count / 1 AS mean,
  SQRT(GREATEST(squares - sum * sum / count, 0) / NULLIF(count - 1, 0)) / 1 AS sd
FROM hospital_days_sums
WHERE count > 0
UNION ALL
SELECT
  index_code,
  stage,
  arm,
  'age' AS variable,
  CAST(NULL AS TEXT) AS level,
  CAST(count AS BIGINT) AS persons,
  CAST(NULL AS BIGINT) AS cases,
  sum / count / 372 AS mean,
  SQRT(GREATEST(squares - sum * sum / count, 0) / NULLIF(count - 1, 0)) / 372 AS sd
FROM age_sums
WHERE count > 0
UNION ALL
SELECT
  index_code,
  stage,
  arm,
  'categories' AS variable,
  CAST(NULL AS TEXT) AS level,
  CAST(count AS BIGINT) AS persons,
  CAST(NULL AS BIGINT) AS cases,
  sum / count / 1 AS mean,
  SQRT(GREATEST(squares - sum * sum / count, 0) / NULLIF(count - 1, 0)) / 1 AS sd
FROM categories_sums
WHERE count > 0
