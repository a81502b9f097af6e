-- work.comparison_cells: table, version 2, compiled from models/phenotypes/comparison_groups.py
-- The sums behind the balance table, by sex and region.
-- Reads: work.comparison_arms, work.comparison_persons, work.comparison_sets
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   sex [TEXT] F, M, or null where unknown.
--   region [TEXT] Region of residence.
--   persons [BIGINT] Number of persons.
--   age_count [BIGINT] The count behind the mean of age.
--   age_sum [BIGINT] The sum behind the mean of age.
--   age_squares [BIGINT] The squares behind the mean of age.
--   categories_count [BIGINT] The count behind the mean of categories.
--   categories_sum [BIGINT] The sum behind the mean of categories.
--   categories_squares [BIGINT] The squares behind the mean of categories.
--   hospital_days_count [BIGINT] The count behind the mean of hospital_days.
--   hospital_days_sum [BIGINT] The sum behind the mean of hospital_days.
--   hospital_days_squares [BIGINT] The squares behind the mean of hospital_days.
--   stage [TEXT] before or after matching.

WITH comparison_arms_by_region AS (
  SELECT
    comparison_arms.index_code,
    comparison_arms.arm,
    comparison_persons.sex,
    comparison_persons.region,
    COUNT(*) AS persons,
    COUNT(CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT)) AS age_count,
    SUM(CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT)) AS age_sum,
    SUM(
      CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT) * CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT)
    ) AS age_squares,
    COUNT(CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT)) AS categories_count,
    SUM(CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT)) AS categories_sum,
    SUM(
      CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT) * CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT)
    ) AS categories_squares,
    COUNT(CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_count,
    SUM(CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_sum,
    SUM(
      CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT) * CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT)
    ) AS hospital_days_squares
  FROM work.comparison_arms
  INNER JOIN work.comparison_persons ON comparison_arms.person_key = comparison_persons.person_key
  GROUP BY 1, 2, 3, 4
),
comparison_sets_by_region AS (
  SELECT
    comparison_sets.index_code,
    comparison_sets.arm,
    comparison_persons.sex,
    comparison_persons.region,
    COUNT(*) AS persons,
    COUNT(CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT)) AS age_count,
    SUM(CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT)) AS age_sum,
    SUM(
      CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT) * CAST(ROUND(comparison_persons.age * 372, 0) AS BIGINT)
    ) AS age_squares,
    COUNT(CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT)) AS categories_count,
    SUM(CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT)) AS categories_sum,
    SUM(
      CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT) * CAST(ROUND(comparison_persons.categories * 1, 0) AS BIGINT)
    ) AS categories_squares,
    COUNT(CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_count,
    SUM(CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_sum,
    SUM(
      CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT) * CAST(ROUND(comparison_persons.hospital_days * 1, 0) AS BIGINT)
    ) AS hospital_days_squares
  FROM work.comparison_sets
  INNER JOIN work.comparison_persons ON comparison_sets.person_key = comparison_persons.person_key
  GROUP BY 1, 2, 3, 4
)
SELECT
  index_code,
  arm,
  sex,
  region,
  persons,
  age_count,
  age_sum,
  age_squares,
  categories_count,
  categories_sum,
  categories_squares,
  hospital_days_count,
  hospital_days_sum,
  hospital_days_squares,
  'before' AS stage
FROM comparison_arms_by_region
UNION ALL
SELECT
  index_code,
  arm,
  sex,
  region,
  persons,
  age_count,
  age_sum,
  age_squares,
  categories_count,
  categories_sum,
  categories_squares,
  hospital_days_count,
  hospital_days_sum,
  hospital_days_squares,
  'after' AS stage
FROM comparison_sets_by_region
