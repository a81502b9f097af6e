-- work.comparison_cells: table, version 1, compiled from models/phenotypes/comparison_groups.py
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

SELECT
  *
FROM (
  SELECT
    t8.index_code,
    t8.arm,
    t8.sex,
    t8.region,
    t8.persons,
    t8.age_count,
    t8.age_sum,
    t8.age_squares,
    t8.categories_count,
    t8.categories_sum,
    t8.categories_squares,
    t8.hospital_days_count,
    t8.hospital_days_sum,
    t8.hospital_days_squares,
    'before' AS stage
  FROM (
    SELECT
      t6.index_code,
      t6.arm,
      t6.sex,
      t6.region,
      COUNT(*) AS persons,
      COUNT(CAST(ROUND(t6.age * 372, 0) AS BIGINT)) AS age_count,
      SUM(CAST(ROUND(t6.age * 372, 0) AS BIGINT)) AS age_sum,
      SUM(
        CAST(ROUND(t6.age * 372, 0) AS BIGINT) * CAST(ROUND(t6.age * 372, 0) AS BIGINT)
      ) AS age_squares,
      COUNT(CAST(ROUND(t6.categories * 1, 0) AS BIGINT)) AS categories_count,
      SUM(CAST(ROUND(t6.categories * 1, 0) AS BIGINT)) AS categories_sum,
      SUM(
        CAST(ROUND(t6.categories * 1, 0) AS BIGINT) * CAST(ROUND(t6.categories * 1, 0) AS BIGINT)
      ) AS categories_squares,
      COUNT(CAST(ROUND(t6.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_count,
      SUM(CAST(ROUND(t6.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_sum,
      SUM(
        CAST(ROUND(t6.hospital_days * 1, 0) AS BIGINT) * CAST(ROUND(t6.hospital_days * 1, 0) AS BIGINT)
      ) AS hospital_days_squares
    FROM (
      SELECT
        comparison_arms.index_code,
        comparison_arms.person_key,
        comparison_arms.arm,
        comparison_persons.sex,
        comparison_persons.region,
        comparison_persons.age,
        comparison_persons.categories,
        comparison_persons.hospital_days,
        comparison_persons.observed_days,
        comparison_persons.followed_days,
        comparison_persons.died
      FROM work.comparison_arms AS comparison_arms
      INNER JOIN work.comparison_persons AS comparison_persons
        ON comparison_arms.person_key = comparison_persons.person_key
    ) AS t6
    GROUP BY
      1,
      2,
      3,
      4
  ) AS t8
) AS t10
UNION ALL
SELECT
  *
FROM (
  SELECT
    t9.index_code,
    t9.arm,
    t9.sex,
    t9.region,
    t9.persons,
    t9.age_count,
    t9.age_sum,
    t9.age_squares,
    t9.categories_count,
    t9.categories_sum,
    t9.categories_squares,
    t9.hospital_days_count,
    t9.hospital_days_sum,
    t9.hospital_days_squares,
    'after' AS stage
  FROM (
    SELECT
      t7.index_code,
      t7.arm,
      t7.sex,
      t7.region,
      COUNT(*) AS persons,
      COUNT(CAST(ROUND(t7.age * 372, 0) AS BIGINT)) AS age_count,
      SUM(CAST(ROUND(t7.age * 372, 0) AS BIGINT)) AS age_sum,
      SUM(
        CAST(ROUND(t7.age * 372, 0) AS BIGINT) * CAST(ROUND(t7.age * 372, 0) AS BIGINT)
      ) AS age_squares,
      COUNT(CAST(ROUND(t7.categories * 1, 0) AS BIGINT)) AS categories_count,
      SUM(CAST(ROUND(t7.categories * 1, 0) AS BIGINT)) AS categories_sum,
      SUM(
        CAST(ROUND(t7.categories * 1, 0) AS BIGINT) * CAST(ROUND(t7.categories * 1, 0) AS BIGINT)
      ) AS categories_squares,
      COUNT(CAST(ROUND(t7.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_count,
      SUM(CAST(ROUND(t7.hospital_days * 1, 0) AS BIGINT)) AS hospital_days_sum,
      SUM(
        CAST(ROUND(t7.hospital_days * 1, 0) AS BIGINT) * CAST(ROUND(t7.hospital_days * 1, 0) AS BIGINT)
      ) AS hospital_days_squares
    FROM (
      SELECT
        comparison_sets.index_code,
        comparison_sets.set_id,
        comparison_sets.place,
        comparison_sets.person_key,
        comparison_sets.arm,
        comparison_persons.sex,
        comparison_persons.region,
        comparison_persons.age,
        comparison_persons.categories,
        comparison_persons.hospital_days,
        comparison_persons.observed_days,
        comparison_persons.followed_days,
        comparison_persons.died
      FROM work.comparison_sets AS comparison_sets
      INNER JOIN work.comparison_persons AS comparison_persons
        ON comparison_sets.person_key = comparison_persons.person_key
    ) AS t7
    GROUP BY
      1,
      2,
      3,
      4
  ) AS t9
) AS t11
