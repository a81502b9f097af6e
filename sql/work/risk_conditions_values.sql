-- work.risk_conditions_values: portable table, version 3, compiled from models/risk/features.py
-- The conditions that are recorded in the years of history before the observation's end.
-- Reads: settings.risk_history, store.diagnoses, work.risk_condition_codes, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   present [INT] 1: a code of the list is recorded in the years of history.

WITH risk_instances_with_history_start AS (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.observation_start,
    risk_instances.observation_end,
    risk_history.history_years,
    CAST(CAST(risk_instances.observation_end AS TIMESTAMP) + TO_MONTHS(CAST(risk_history.history_years * -12 AS INT)) AS DATE) AS history_start
  FROM work.risk_instances
  CROSS JOIN settings.risk_history
),
risk_condition_codes_with_bit AS (
  SELECT
    code_key,
    CAST(CAST(FLOOR((item) / (63)) AS BIGINT) AS INT) AS word,
    CAST(1 AS BIGINT) << (item % 63) AS "bit"
  FROM work.risk_condition_codes
),
risk_condition_codes_by_word AS (
  SELECT code_key, word, BIT_OR("bit") AS bits
  FROM risk_condition_codes_with_bit
  GROUP BY 1, 2
),
diagnoses_joined AS (
  SELECT
    diagnoses.person_key,
    diagnoses.date,
    risk_condition_codes_by_word.word,
    risk_condition_codes_by_word.bits
  FROM store.diagnoses
  INNER JOIN risk_condition_codes_by_word ON diagnoses.code_key = risk_condition_codes_by_word.code_key
),
diagnoses_filtered AS (
  SELECT *
  FROM diagnoses_joined
  WHERE
    date >= (
      SELECT MIN(history_start) AS "Min(history_start)"
      FROM risk_instances_with_history_start
    )
    AND date < (
      SELECT MAX(observation_end) AS "Max(observation_end)"
      FROM risk_instances_with_history_start
    )
),
diagnoses_by_word AS (
  SELECT
    risk_instances_with_history_start.instance_key,
    diagnoses_filtered.word,
    BIT_OR(diagnoses_filtered.bits) AS bits
  FROM diagnoses_filtered
  INNER JOIN risk_instances_with_history_start
    ON diagnoses_filtered.person_key = risk_instances_with_history_start.person_key
    AND diagnoses_filtered.date >= risk_instances_with_history_start.history_start
    AND diagnoses_filtered.date < risk_instances_with_history_start.observation_end
  GROUP BY 1, 2
),
risk_condition_codes_with_bit_2 AS (
  SELECT DISTINCT
    item,
    CAST(CAST(FLOOR((item) / (63)) AS BIGINT) AS INT) AS word,
    CAST(1 AS BIGINT) << (item % 63) AS "bit"
  FROM work.risk_condition_codes
)
SELECT diagnoses_by_word.instance_key, risk_condition_codes_with_bit_2.item, 1 AS present
FROM diagnoses_by_word
INNER JOIN risk_condition_codes_with_bit_2
  ON diagnoses_by_word.word = risk_condition_codes_with_bit_2.word
  AND (diagnoses_by_word.bits & risk_condition_codes_with_bit_2."bit") <> 0
