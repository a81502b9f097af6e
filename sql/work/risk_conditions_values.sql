-- work.risk_conditions_values: portable table, version 3, compiled from models/risk/features.py
-- The conditions that are recorded in the years of history before the observation's end.
-- Reads: settings.risk_history, store.diagnoses, work.risk_condition_codes, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   present [INT] 1: a code of the list is recorded in the years of history.

WITH t15 AS (
  SELECT
    t11.instance_key,
    t11.person_key,
    t11.observation_start,
    t11.observation_end,
    t11.history_years,
    CAST(CAST(t11.observation_end AS TIMESTAMP) + TO_MONTHS(CAST(t11.history_years * -12 AS INT)) AS DATE) AS history_start
  FROM (
    SELECT
      t7.instance_key,
      t7.person_key,
      t7.observation_start,
      t7.observation_end,
      risk_history.history_years
    FROM (
      SELECT
        risk_instances.instance_key,
        risk_instances.person_key,
        risk_instances.observation_start,
        risk_instances.observation_end
      FROM work.risk_instances AS risk_instances
    ) AS t7
    CROSS JOIN settings.risk_history AS risk_history
  ) AS t11
)
SELECT
  t24.instance_key,
  t10.item,
  1 AS present
FROM (
  SELECT
    t22.instance_key,
    t22.word,
    BIT_OR(t22.bits) AS bits
  FROM (
    SELECT
      t21.person_key,
      t21.date,
      t21.word,
      t21.bits,
      t17.instance_key,
      t17.observation_start,
      t17.observation_end,
      t17.history_years,
      t17.history_start
    FROM (
      SELECT
        *
      FROM (
        SELECT
          diagnoses.person_key,
          diagnoses.date,
          t13.word,
          t13.bits
        FROM store.diagnoses AS diagnoses
        INNER JOIN (
          SELECT
            t9.code_key,
            t9.word,
            BIT_OR(t9."bit") AS bits
          FROM (
            SELECT
              risk_condition_codes.item,
              risk_condition_codes.code_key,
              CAST(CAST(FLOOR((
                risk_condition_codes.item
              ) / (
                63
              )) AS BIGINT) AS INT) AS word,
              CAST(1 AS BIGINT) << (
                risk_condition_codes.item % 63
              ) AS "bit"
            FROM work.risk_condition_codes AS risk_condition_codes
          ) AS t9
          GROUP BY
            1,
            2
        ) AS t13
          ON diagnoses.code_key = t13.code_key
      ) AS t14
      WHERE
        t14.date >= (
          SELECT
            MIN(t16.history_start) AS "Min(history_start)"
          FROM t15 AS t16
        )
        AND t14.date < (
          SELECT
            MAX(t16.observation_end) AS "Max(observation_end)"
          FROM t15 AS t16
        )
    ) AS t21
    INNER JOIN t15 AS t17
      ON t21.person_key = t17.person_key
      AND t21.date >= t17.history_start
      AND t21.date < t17.observation_end
  ) AS t22
  GROUP BY
    1,
    2
) AS t24
INNER JOIN (
  SELECT DISTINCT
    risk_condition_codes.item,
    CAST(CAST(FLOOR((
      risk_condition_codes.item
    ) / (
      63
    )) AS BIGINT) AS INT) AS word,
    CAST(1 AS BIGINT) << (
      risk_condition_codes.item % 63
    ) AS "bit"
  FROM work.risk_condition_codes AS risk_condition_codes
) AS t10
  ON t24.word = t10.word AND (
    t24.bits & t10."bit"
  ) <> 0
