-- work.risk_columns_values: portable table, version 1, compiled from models/risk/features.py
-- The columns that the study names: as numbers, or as one flag for each common level.
-- Reads: work.risk_column_texts, work.risk_columns_list
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   value [REAL] The column's number, or 1 where it holds the level.

SELECT
  *
FROM (
  SELECT
    risk_column_texts.instance_key,
    t6.item,
    TRY_CAST(risk_column_texts.text AS REAL) AS value
  FROM work.risk_column_texts AS risk_column_texts
  INNER JOIN (
    SELECT DISTINCT
      risk_columns_list.item,
      risk_columns_list.name,
      risk_columns_list.detail
    FROM work.risk_columns_list AS risk_columns_list
    WHERE
      risk_columns_list.detail IS NULL
  ) AS t6
    ON risk_column_texts.name = t6.name
) AS t8
UNION ALL
SELECT
  *
FROM (
  SELECT
    risk_column_texts.instance_key,
    t4.item,
    CAST(1 AS REAL) AS value
  FROM work.risk_column_texts AS risk_column_texts
  INNER JOIN (
    SELECT DISTINCT
      risk_columns_list.item,
      risk_columns_list.name,
      risk_columns_list.detail
    FROM work.risk_columns_list AS risk_columns_list
  ) AS t4
    ON risk_column_texts.name = t4.name AND risk_column_texts.text = t4.detail
) AS t7
