-- work.comparison_shares: view, version 1, compiled from models/phenotypes/comparison_groups.py
-- The share of each sex and region in each arm.
-- Reads: work.comparison_cells
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   variable [TEXT] age, year, sex, region; or the feature period's stays, categories of diagnosis or hospital_days.
--   level [TEXT] The sex or region; null for the other variables.
--   persons [BIGINT] Persons of the arm; for a mean, those who have a value.
--   cases [BIGINT] Persons of the arm who have this sex or region; null for the other variables.
--   mean [DOUBLE] The mean, or the share with this sex or region.
--   sd [DOUBLE] Its standard deviation.

WITH sex_levels AS (
  SELECT DISTINCT index_code, sex AS level
  FROM work.comparison_cells
  WHERE sex IS NOT NULL
),
region_levels AS (
  SELECT DISTINCT index_code, region AS level
  FROM work.comparison_cells
  WHERE region IS NOT NULL
),
sex_counts AS (
  SELECT
    comparison_cells.index_code,
    comparison_cells.stage,
    comparison_cells.arm,
    sex_levels.level,
    SUM(comparison_cells.persons) AS persons,
    COALESCE(SUM(comparison_cells.persons) FILTER(WHERE comparison_cells.sex = sex_levels.level), 0) AS cases
  FROM work.comparison_cells
  INNER JOIN sex_levels ON comparison_cells.index_code = sex_levels.index_code
  GROUP BY 1, 2, 3, 4
),
region_counts AS (
  SELECT
    comparison_cells.index_code,
    comparison_cells.stage,
    comparison_cells.arm,
    region_levels.level,
    SUM(comparison_cells.persons) AS persons,
    COALESCE(
      SUM(comparison_cells.persons) FILTER(WHERE comparison_cells.region = region_levels.level),
      0
    ) AS cases
  FROM work.comparison_cells
  INNER JOIN region_levels ON comparison_cells.index_code = region_levels.index_code
  GROUP BY 1, 2, 3, 4
)
SELECT
  index_code,
  stage,
  arm,
  'sex' AS variable,
  level,
  persons,
  cases,
  cases / persons AS mean,
  SQRT(cases / persons * (1 - cases / persons)) AS sd
FROM sex_counts
UNION ALL
SELECT
  index_code,
  stage,
  arm,
  'region' AS variable,
  level,
  persons,
  cases,
  cases / persons AS mean,
  SQRT(cases / persons * (1 - cases / persons)) AS sd
FROM region_counts
