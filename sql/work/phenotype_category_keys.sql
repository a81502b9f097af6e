-- work.phenotype_category_keys: table, version 1, compiled from models/phenotypes/items.py
-- The categories of the data, numbered.
-- Reads: settings.phenotype_periods, work.phenotype_categories
--   category_key [INT] The category's number, from 0 by name.
--   category [TEXT] The diagnosis category.

WITH phenotype_categories_joined AS (
  SELECT phenotype_categories.category_key, phenotype_categories.category
  FROM work.phenotype_categories
  CROSS JOIN settings.phenotype_periods
)
SELECT DISTINCT *
FROM phenotype_categories_joined
