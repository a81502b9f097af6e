-- work.comparison_moments: view, version 1, compiled from models/phenotypes/comparison_groups.py
-- The mean and spread of each variable in each arm.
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

SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      t4.index_code,
      t4.stage,
      t4.arm,
      'hospital_days' AS variable,
      CAST(NULL AS TEXT) AS level,
      CAST(t4.count AS BIGINT) AS persons,
      CAST(NULL AS BIGINT) AS cases,
      (
        t4.sum / t4.count
      ) / 1 AS mean,
      SQRT(
        GREATEST(t4.squares - (
          (
            t4.sum * t4.sum
          ) / t4.count
        ), 0) / NULLIF(t4.count - 1, 0)
      ) / 1 AS sd
    FROM (
      SELECT
        comparison_cells.index_code,
        comparison_cells.stage,
        comparison_cells.arm,
        CAST(SUM(comparison_cells.hospital_days_count) AS DOUBLE) AS count,
        CAST(SUM(comparison_cells.hospital_days_sum) AS DOUBLE) AS sum,
        CAST(SUM(comparison_cells.hospital_days_squares) AS DOUBLE) AS squares
      FROM work.comparison_cells AS comparison_cells
      GROUP BY
        1,
        2,
        3
    ) AS t4
    WHERE
      t4.count > 0
  ) AS t11
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      t14.index_code,
      t14.stage,
      t14.arm,
      'sex' AS variable,
      t14.level,
      t14.persons,
      t14.cases,
      t14.cases / t14.persons AS mean,
      SQRT(
        (
          t14.cases / t14.persons
        ) * (
          1 - (
            t14.cases / t14.persons
          )
        )
      ) AS sd
    FROM (
      SELECT
        t9.index_code,
        t9.stage,
        t9.arm,
        t9.level,
        SUM(t9.persons) AS persons,
        COALESCE(SUM(t9.persons) FILTER(WHERE
          t9.sex = t9.level), 0) AS cases
      FROM (
        SELECT
          comparison_cells_2.index_code,
          comparison_cells_2.arm,
          comparison_cells_2.sex,
          comparison_cells_2.region,
          comparison_cells_2.persons,
          comparison_cells_2.age_count,
          comparison_cells_2.age_sum,
          comparison_cells_2.age_squares,
          comparison_cells_2.categories_count,
          comparison_cells_2.categories_sum,
          comparison_cells_2.categories_squares,
          comparison_cells_2.hospital_days_count,
          comparison_cells_2.hospital_days_sum,
          comparison_cells_2.hospital_days_squares,
          comparison_cells_2.stage,
          t7.level
        FROM work.comparison_cells AS comparison_cells_2
        INNER JOIN (
          SELECT DISTINCT
            comparison_cells.index_code,
            comparison_cells.sex AS level
          FROM work.comparison_cells AS comparison_cells
          WHERE
            comparison_cells.sex IS NOT NULL
        ) AS t7
          ON comparison_cells_2.index_code = t7.index_code
      ) AS t9
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t14
  ) AS t17
) AS t19
UNION ALL
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      t15.index_code,
      t15.stage,
      t15.arm,
      'region' AS variable,
      t15.level,
      t15.persons,
      t15.cases,
      t15.cases / t15.persons AS mean,
      SQRT(
        (
          t15.cases / t15.persons
        ) * (
          1 - (
            t15.cases / t15.persons
          )
        )
      ) AS sd
    FROM (
      SELECT
        t10.index_code,
        t10.stage,
        t10.arm,
        t10.level,
        SUM(t10.persons) AS persons,
        COALESCE(SUM(t10.persons) FILTER(WHERE
          t10.region = t10.level), 0) AS cases
      FROM (
        SELECT
          comparison_cells_2.index_code,
          comparison_cells_2.arm,
          comparison_cells_2.sex,
          comparison_cells_2.region,
          comparison_cells_2.persons,
          comparison_cells_2.age_count,
          comparison_cells_2.age_sum,
          comparison_cells_2.age_squares,
          comparison_cells_2.categories_count,
          comparison_cells_2.categories_sum,
          comparison_cells_2.categories_squares,
          comparison_cells_2.hospital_days_count,
          comparison_cells_2.hospital_days_sum,
          comparison_cells_2.hospital_days_squares,
          comparison_cells_2.stage,
          t8.level
        FROM work.comparison_cells AS comparison_cells_2
        INNER JOIN (
          SELECT DISTINCT
            comparison_cells.index_code,
            comparison_cells.region AS level
          FROM work.comparison_cells AS comparison_cells
          WHERE
            comparison_cells.region IS NOT NULL
        ) AS t8
          ON comparison_cells_2.index_code = t8.index_code
      ) AS t10
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t15
  ) AS t18
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t5.index_code,
        t5.stage,
        t5.arm,
        'age' AS variable,
        CAST(NULL AS TEXT) AS level,
        CAST(t5.count AS BIGINT) AS persons,
        CAST(NULL AS BIGINT) AS cases,
        (
          t5.sum / t5.count
        ) / 372 AS mean,
        SQRT(
          GREATEST(t5.squares - (
            (
              t5.sum * t5.sum
            ) / t5.count
          ), 0) / NULLIF(t5.count - 1, 0)
        ) / 372 AS sd
      FROM (
        SELECT
          comparison_cells.index_code,
          comparison_cells.stage,
          comparison_cells.arm,
          CAST(SUM(comparison_cells.age_count) AS DOUBLE) AS count,
          CAST(SUM(comparison_cells.age_sum) AS DOUBLE) AS sum,
          CAST(SUM(comparison_cells.age_squares) AS DOUBLE) AS squares
        FROM work.comparison_cells AS comparison_cells
        GROUP BY
          1,
          2,
          3
      ) AS t5
      WHERE
        t5.count > 0
    ) AS t12
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t6.index_code,
        t6.stage,
        t6.arm,
        'categories' AS variable,
        CAST(NULL AS TEXT) AS level,
        CAST(t6.count AS BIGINT) AS persons,
        CAST(NULL AS BIGINT) AS cases,
        (
          t6.sum / t6.count
        ) / 1 AS mean,
        SQRT(
          GREATEST(t6.squares - (
            (
              t6.sum * t6.sum
            ) / t6.count
          ), 0) / NULLIF(t6.count - 1, 0)
        ) / 1 AS sd
      FROM (
        SELECT
          comparison_cells.index_code,
          comparison_cells.stage,
          comparison_cells.arm,
          CAST(SUM(comparison_cells.categories_count) AS DOUBLE) AS count,
          CAST(SUM(comparison_cells.categories_sum) AS DOUBLE) AS sum,
          CAST(SUM(comparison_cells.categories_squares) AS DOUBLE) AS squares
        FROM work.comparison_cells AS comparison_cells
        GROUP BY
          1,
          2,
          3
      ) AS t6
      WHERE
        t6.count > 0
    ) AS t13
  ) AS t16
) AS t20
