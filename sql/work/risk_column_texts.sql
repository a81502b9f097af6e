-- work.risk_column_texts: view, version 2, compiled from models/risk/features.py
-- The named columns of each instance, as text.
-- Reads: work.risk_column_inputs, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   name [TEXT] The column's name; stay.<name> for a column of stays.
--   text [TEXT] The value.

WITH risk_instances_rows AS (
  SELECT instance_key, person_key, observation_start, observation_end
  FROM work.risk_instances
),
risk_column_inputs_filtered AS (
  SELECT *
  FROM work.risk_column_inputs
  WHERE
    date >= (
      SELECT MIN(observation_start) AS "Min(observation_start)"
      FROM risk_instances_rows
    )
    AND date < (
      SELECT MAX(observation_end) AS "Max(observation_end)"
      FROM risk_instances_rows
    )
),
risk_column_inputs_with_place AS (
  SELECT
    risk_column_inputs_filtered.name,
    risk_column_inputs_filtered.person_key,
    risk_column_inputs_filtered.date,
    risk_column_inputs_filtered.sequence,
    risk_column_inputs_filtered.text,
    risk_instances_rows.instance_key,
    risk_instances_rows.observation_start,
    risk_instances_rows.observation_end,
    ROW_NUMBER() OVER (
      PARTITION BY risk_column_inputs_filtered.person_key, risk_instances_rows.observation_end, risk_column_inputs_filtered.name
      ORDER BY risk_column_inputs_filtered.date DESC, risk_column_inputs_filtered.sequence DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS place
  FROM risk_column_inputs_filtered
  INNER JOIN risk_instances_rows
    ON risk_column_inputs_filtered.person_key = risk_instances_rows.person_key
    AND risk_column_inputs_filtered.date >= risk_instances_rows.observation_start
    AND risk_column_inputs_filtered.date < risk_instances_rows.observation_end
),
risk_column_inputs_filtered_2 AS (
  SELECT *
  FROM risk_column_inputs_with_place
  WHERE place = 0
),
risk_column_inputs_filtered_3 AS (
  SELECT *
  FROM work.risk_column_inputs
  WHERE date IS NULL
),
risk_column_inputs_combined AS (
  SELECT risk_column_inputs_filtered_2.* EXCLUDE (place)
  FROM risk_column_inputs_filtered_2
  UNION ALL
  SELECT
    risk_column_inputs_filtered_3.name,
    risk_column_inputs_filtered_3.person_key,
    risk_column_inputs_filtered_3.date,
    risk_column_inputs_filtered_3.sequence,
    risk_column_inputs_filtered_3.text,
    risk_instances_rows.instance_key,
    risk_instances_rows.observation_start,
    risk_instances_rows.observation_end
  FROM risk_column_inputs_filtered_3
  INNER JOIN risk_instances_rows ON risk_column_inputs_filtered_3.person_key = risk_instances_rows.person_key
)
SELECT instance_key, name, text
FROM risk_column_inputs_combined
