-- work.phenotype_lift_categories: view, version 2, compiled from models/phenotypes/synergy.py
-- The items and categories of each feature that has a lift.
-- Reads: phenotypes.items, work.phenotype_lifts
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.

WITH phenotype_lifts_distinct AS (
  SELECT DISTINCT feature
  FROM work.phenotype_lifts
),
phenotype_lifts_with_item AS (
  SELECT feature, UNNEST(STR_SPLIT(feature, ' ')) AS item
  FROM phenotype_lifts_distinct
)
SELECT phenotype_lifts_with_item.feature, phenotype_lifts_with_item.item, items.category
FROM phenotype_lifts_with_item
INNER JOIN phenotypes.items ON phenotype_lifts_with_item.item = items.item
