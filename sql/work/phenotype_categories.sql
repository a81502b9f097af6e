-- work.phenotype_categories: view, version 2, compiled from models/phenotypes/cohort.py
-- The category of each code, numbered. A code that the crosswalk does not map has none.
-- Reads: store.codes
--   code_key [INT] The code's number in this build. Not stable.
--   category [TEXT] The diagnosis category.
--   category_key [INT] The category's number, from 0 by name.

SELECT
  code_key,
  analysis_category AS category,
  CAST(DENSE_RANK() OVER (
    ORDER BY analysis_category ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS category_key
FROM store.codes
WHERE analysis_category IS NOT NULL
