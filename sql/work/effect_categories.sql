-- work.effect_categories: table, version 1, compiled from models/effects/history.py
-- The categories in the data, numbered.
-- Reads: work.code_categories
--   category [TEXT] A category of codes.categories that holds the code.
--   number [INT] The category's place in order, from 0.

WITH code_categories_distinct AS (
  SELECT DISTINCT category
  FROM work.code_categories
)
SELECT
  category,
  CAST(ROW_NUMBER() OVER (ORDER BY category ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) - 1 AS INT) AS number
FROM code_categories_distinct
