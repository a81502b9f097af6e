-- work.risk_conditions_values: portable table, version 1, compiled from models/risk_features.py
-- The conditions that are recorded in the years of history before the observation's end.
-- Reads: settings.risk_history, store.diagnoses, work.risk_condition_codes, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   present [INT] 1: a code of the list is recorded in the years of history.

WITH t11 AS (
  SELECT
    t10.instance_key,
    t10.person_key,
    t10.observation_start,
    t10.observation_end,
    t10.months,
    CAST(CAST(t10.observation_end AS TIMESTAMP) + TO_MONTHS(-(
      t10.months
    )) AS DATE) AS history_start
  FROM (
    SELECT
      t8.instance_key,
      t8.person_key,
      t8.observation_start,
      t8.observation_end,
      risk_history.months
    FROM (
      SELECT
        risk_instances.instance_key,
        risk_instances.person_key,
        risk_instances.observation_start,
        risk_instances.observation_end
      FROM work.risk_instances AS risk_instances
    ) AS t8
    CROSS JOIN settings.risk_history AS risk_history
  ) AS t10
)
SELECT
  t19.instance_key,
  t19.item,
  1 AS present
FROM (
  SELECT DISTINCT
    t18.instance_key,
    t18.item
  FROM (
    SELECT
      t17.person_key,
      t17.date,
      t17.item,
      t13.instance_key,
      t13.observation_start,
      t13.observation_end,
      t13.months,
      t13.history_start
    FROM (
      SELECT
        *
      FROM (
        SELECT
          diagnoses.person_key,
          diagnoses.date,
          risk_condition_codes.item
        FROM store.diagnoses AS diagnoses
        INNER JOIN work.risk_condition_codes AS risk_condition_codes
          ON diagnoses.code_key = risk_condition_codes.code_key
      ) AS t9
      WHERE
        t9.date >= (
          SELECT
            MIN(t12.history_start) AS "Min(history_start)"
          FROM t11 AS t12
        )
        AND t9.date < (
          SELECT
            MAX(t12.observation_end) AS "Max(observation_end)"
          FROM t11 AS t12
        )
    ) AS t17
    INNER JOIN t11 AS t13
      ON t17.person_key = t13.person_key
      AND t17.date >= t13.history_start
      AND t17.date < t13.observation_end
  ) AS t18
) AS t19
