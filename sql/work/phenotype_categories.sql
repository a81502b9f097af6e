-- work.phenotype_categories: view, version 2, compiled from models/phenotypes/items.py
-- The categories of each code, numbered. A code that the crosswalk does not map has none.
-- Reads: work.code_categories
--   code_key [INT] The code's number in store.codes.
--   category [TEXT] The diagnosis category.
--   category_key [INT] The category's number, from 0 by name.

SELECT
  code_key,
  category,
  CAST(DENSE_RANK() OVER (ORDER BY category ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) - 1 AS INT) AS category_key
FROM work.code_categories
