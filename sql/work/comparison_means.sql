-- work.comparison_means: view, version 1, compiled from models/phenotypes/comparison_groups.py
-- The mean and spread of each number in each arm.
-- Reads: work.comparison_stages
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   variable [TEXT] age, year, sex, region; or the feature period's stays, categories of diagnosis or hospital_days.
--   level [TEXT] The sex or region; null for the other variables.
--   persons [BIGINT] Persons of the arm; for a mean, those who have a value.
--   cases [BIGINT] Persons of the arm who have this sex or region; null for the other variables.
--   mean [DOUBLE] The mean, or the share with this sex or region.
--   sd [DOUBLE] Its standard deviation.

WITH by_variable AS (
  SELECT
    index_code,
    stage,
    arm,
    sex,
    region,
    age,
    year,
    stays,
    categories,
    hospital_days,
    UNNEST(['age', 'year', 'stays', 'categories', 'hospital_days']) AS variable
  FROM work.comparison_stages
),
by_variable_with_value AS (
  SELECT
    index_code,
    stage,
    arm,
    variable,
    CASE variable
      WHEN 'age' THEN CAST(ROUND(age * 372, 0) AS BIGINT)
      WHEN 'year' THEN CAST(year AS BIGINT)
      WHEN 'stays' THEN CAST(stays AS BIGINT)
      WHEN 'categories' THEN CAST(categories AS BIGINT)
      WHEN 'hospital_days' THEN CAST(hospital_days AS BIGINT)
    END AS value
  FROM by_variable
),
known AS (
  SELECT *
  FROM by_variable_with_value
  WHERE value IS NOT NULL
),
known_by_variable AS (
  SELECT
    index_code,
    stage,
    arm,
    variable,
    COUNT(*) AS persons,
    CAST(SUM(value) AS DOUBLE) AS total,
    CAST(SUM(value * value) AS DOUBLE) AS squares
  FROM known
  GROUP BY 1, 2, 3, 4
)
SELECT
  index_code,
  stage,
  arm,
  variable,
  CAST(NULL AS TEXT) AS level,
  persons,
  CAST(NULL AS BIGINT) AS cases,
  total / persons / CASE WHEN variable = 'age' THEN 372 ELSE 1 END AS mean,
  SQRT(GREATEST(squares - total * total / persons, 0) / NULLIF(persons - 1, 0)) / CASE WHEN variable = 'age' THEN 372 ELSE 1 END AS sd
FROM known_by_variable
