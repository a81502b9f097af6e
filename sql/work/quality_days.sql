-- work.quality_days: portable table, version 1, compiled from models/registry/quality.py
-- Kept rows by input table and day.
-- Reads: store.diagnoses, store.drugs, store.labs, store.procedures, store.stays
--   source [TEXT] The input table: persons, stays, diagnoses, procedures, labs or drugs.
--   day [DATE] The day.
--   rows [BIGINT] Kept rows dated on the day.

SELECT
  t23.source,
  t23.day,
  t23.rows
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t10.day,
        t10.rows,
        'procedures' AS source
      FROM (
        SELECT
          t5.date AS day,
          COUNT(*) AS rows
        FROM (
          SELECT
            *
          FROM store.procedures AS procedures
          WHERE
            procedures.date IS NOT NULL
        ) AS t5
        GROUP BY
          1
      ) AS t10
    ) AS t15
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t11.day,
        t11.rows,
        'labs' AS source
      FROM (
        SELECT
          t6.date AS day,
          COUNT(*) AS rows
        FROM (
          SELECT
            *
          FROM store.labs AS labs
          WHERE
            labs.date IS NOT NULL
        ) AS t6
        GROUP BY
          1
      ) AS t11
    ) AS t16
  ) AS t20
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t12.day,
        t12.rows,
        'drugs' AS source
      FROM (
        SELECT
          t7.date AS day,
          COUNT(*) AS rows
        FROM (
          SELECT
            *
          FROM store.drugs AS drugs
          WHERE
            drugs.date IS NOT NULL
        ) AS t7
        GROUP BY
          1
      ) AS t12
    ) AS t17
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          t13.day,
          t13.rows,
          'stays' AS source
        FROM (
          SELECT
            t8.end_date AS day,
            COUNT(*) AS rows
          FROM (
            SELECT
              *
            FROM store.stays AS stays
            WHERE
              stays.end_date IS NOT NULL
          ) AS t8
          GROUP BY
            1
        ) AS t13
      ) AS t18
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          t14.day,
          t14.rows,
          'diagnoses' AS source
        FROM (
          SELECT
            t9.date AS day,
            COUNT(*) AS rows
          FROM (
            SELECT
              *
            FROM store.diagnoses AS diagnoses
            WHERE
              diagnoses.date IS NOT NULL
          ) AS t9
          GROUP BY
            1
        ) AS t14
      ) AS t19
    ) AS t21
  ) AS t22
) AS t23
