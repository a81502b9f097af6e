-- work.risk_columns_values: portable table, version 2, compiled from models/risk/features.py
-- The columns that the study names: as numbers, or as one flag for each common level.
-- Reads: work.risk_column_texts, work.risk_columns_list
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   value [REAL] The column's number, or 1 where it holds the level.

WITH risk_columns_list_distinct AS (
  SELECT DISTINCT item, name, detail
  FROM work.risk_columns_list
  WHERE detail IS NULL
),
risk_columns_list_distinct_2 AS (
  SELECT DISTINCT item, name, detail
  FROM work.risk_columns_list
)
SELECT
  risk_column_texts.instance_key,
  risk_columns_list_distinct.item,
  TRY_CAST(risk_column_texts.text AS REAL) AS value
FROM work.risk_column_texts
INNER JOIN risk_columns_list_distinct ON risk_column_texts.name = risk_columns_list_distinct.name
UNION ALL
SELECT risk_column_texts.instance_key, risk_columns_list_distinct_2.item, CAST(1 AS REAL) AS value
FROM work.risk_column_texts
INNER JOIN risk_columns_list_distinct_2
  ON risk_column_texts.name = risk_columns_list_distinct_2.name
  AND risk_column_texts.text = risk_columns_list_distinct_2.detail
