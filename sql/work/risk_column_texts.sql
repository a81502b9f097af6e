-- work.risk_column_texts: view, version 1, compiled from models/risk/features.py
-- The named columns of each instance, as text.
-- Reads: work.risk_column_inputs, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   name [TEXT] The column's name; stay.<name> for a column of stays.
--   text [TEXT] The value.

WITH t2 AS (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.observation_start,
    risk_instances.observation_end
  FROM work.risk_instances AS risk_instances
)
SELECT
  t16.instance_key,
  t16.name,
  t16.text
FROM (
  SELECT
    *
  FROM (
    SELECT
      t14.*
      EXCLUDE (place)
    FROM (
      SELECT
        *
      FROM (
        SELECT
          t12.name,
          t12.person_key,
          t12.date,
          t12.sequence,
          t12.text,
          t12.instance_key,
          t12.observation_start,
          t12.observation_end,
          ROW_NUMBER() OVER (
            PARTITION BY t12.person_key, t12.observation_end, t12.name
            ORDER BY t12.date DESC, t12.sequence DESC
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
          ) - 1 AS place
        FROM (
          SELECT
            t11.name,
            t11.person_key,
            t11.date,
            t11.sequence,
            t11.text,
            t6.instance_key,
            t6.observation_start,
            t6.observation_end
          FROM (
            SELECT
              *
            FROM work.risk_column_inputs AS risk_column_inputs
            WHERE
              risk_column_inputs.date >= (
                SELECT
                  MIN(t4.observation_start) AS "Min(observation_start)"
                FROM t2 AS t4
              )
              AND risk_column_inputs.date < (
                SELECT
                  MAX(t4.observation_end) AS "Max(observation_end)"
                FROM t2 AS t4
              )
          ) AS t11
          INNER JOIN t2 AS t6
            ON t11.person_key = t6.person_key
            AND t11.date >= t6.observation_start
            AND t11.date < t6.observation_end
        ) AS t12
      ) AS t13
      WHERE
        t13.place = 0
    ) AS t14
  ) AS t15
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      t5.name,
      t5.person_key,
      t5.date,
      t5.sequence,
      t5.text,
      t6.instance_key,
      t6.observation_start,
      t6.observation_end
    FROM (
      SELECT
        *
      FROM work.risk_column_inputs AS risk_column_inputs
      WHERE
        risk_column_inputs.date IS NULL
    ) AS t5
    INNER JOIN t2 AS t6
      ON t5.person_key = t6.person_key
  ) AS t9
) AS t16
