-- work.risk_columns_values: portable table, version 1, compiled from models/risk_features.py
-- The columns that the study names: as numbers, or as one flag for each common level.
-- Reads: work.risk_column_inputs, work.risk_columns_list, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   value [REAL] The column's number, or 1 where it holds the level.

WITH t4 AS (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.observation_start,
    risk_instances.observation_end
  FROM work.risk_instances AS risk_instances
)
SELECT
  *
FROM (
  SELECT
    t22.instance_key,
    t9.item,
    TRY_CAST(t22.text AS REAL) AS value
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t19.*
        EXCLUDE (place)
      FROM (
        SELECT
          *
        FROM (
          SELECT
            t17.name,
            t17.person_key,
            t17.date,
            t17.sequence,
            t17.text,
            t17.instance_key,
            t17.observation_start,
            t17.observation_end,
            ROW_NUMBER() OVER (
              PARTITION BY t17.person_key, t17.observation_end, t17.name
              ORDER BY t17.date DESC, t17.sequence DESC
              ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
            ) - 1 AS place
          FROM (
            SELECT
              t16.name,
              t16.person_key,
              t16.date,
              t16.sequence,
              t16.text,
              t11.instance_key,
              t11.observation_start,
              t11.observation_end
            FROM (
              SELECT
                *
              FROM work.risk_column_inputs AS risk_column_inputs
              WHERE
                risk_column_inputs.date >= (
                  SELECT
                    MIN(t8.observation_start) AS "Min(observation_start)"
                  FROM t4 AS t8
                )
                AND risk_column_inputs.date < (
                  SELECT
                    MAX(t8.observation_end) AS "Max(observation_end)"
                  FROM t4 AS t8
                )
            ) AS t16
            INNER JOIN t4 AS t11
              ON t16.person_key = t11.person_key
              AND t16.date >= t11.observation_start
              AND t16.date < t11.observation_end
          ) AS t17
        ) AS t18
        WHERE
          t18.place = 0
      ) AS t19
    ) AS t20
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t10.name,
        t10.person_key,
        t10.date,
        t10.sequence,
        t10.text,
        t11.instance_key,
        t11.observation_start,
        t11.observation_end
      FROM (
        SELECT
          *
        FROM work.risk_column_inputs AS risk_column_inputs
        WHERE
          risk_column_inputs.date IS NULL
      ) AS t10
      INNER JOIN t4 AS t11
        ON t10.person_key = t11.person_key
    ) AS t14
  ) AS t22
  INNER JOIN (
    SELECT DISTINCT
      risk_columns_list.item,
      risk_columns_list.name,
      risk_columns_list.detail
    FROM work.risk_columns_list AS risk_columns_list
    WHERE
      risk_columns_list.detail IS NULL
  ) AS t9
    ON t22.name = t9.name
) AS t23
UNION ALL
SELECT
  *
FROM (
  SELECT
    t22.instance_key,
    t5.item,
    CAST(1 AS REAL) AS value
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t19.*
        EXCLUDE (place)
      FROM (
        SELECT
          *
        FROM (
          SELECT
            t17.name,
            t17.person_key,
            t17.date,
            t17.sequence,
            t17.text,
            t17.instance_key,
            t17.observation_start,
            t17.observation_end,
            ROW_NUMBER() OVER (
              PARTITION BY t17.person_key, t17.observation_end, t17.name
              ORDER BY t17.date DESC, t17.sequence DESC
              ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
            ) - 1 AS place
          FROM (
            SELECT
              t16.name,
              t16.person_key,
              t16.date,
              t16.sequence,
              t16.text,
              t11.instance_key,
              t11.observation_start,
              t11.observation_end
            FROM (
              SELECT
                *
              FROM work.risk_column_inputs AS risk_column_inputs
              WHERE
                risk_column_inputs.date >= (
                  SELECT
                    MIN(t8.observation_start) AS "Min(observation_start)"
                  FROM t4 AS t8
                )
                AND risk_column_inputs.date < (
                  SELECT
                    MAX(t8.observation_end) AS "Max(observation_end)"
                  FROM t4 AS t8
                )
            ) AS t16
            INNER JOIN t4 AS t11
              ON t16.person_key = t11.person_key
              AND t16.date >= t11.observation_start
              AND t16.date < t11.observation_end
          ) AS t17
        ) AS t18
        WHERE
          t18.place = 0
      ) AS t19
    ) AS t20
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t10.name,
        t10.person_key,
        t10.date,
        t10.sequence,
        t10.text,
        t11.instance_key,
        t11.observation_start,
        t11.observation_end
      FROM (
        SELECT
          *
        FROM work.risk_column_inputs AS risk_column_inputs
        WHERE
          risk_column_inputs.date IS NULL
      ) AS t10
      INNER JOIN t4 AS t11
        ON t10.person_key = t11.person_key
    ) AS t14
  ) AS t22
  INNER JOIN (
    SELECT DISTINCT
      risk_columns_list.item,
      risk_columns_list.name,
      risk_columns_list.detail
    FROM work.risk_columns_list AS risk_columns_list
  ) AS t5
    ON t22.name = t5.name AND t22.text = t5.detail
) AS t24
