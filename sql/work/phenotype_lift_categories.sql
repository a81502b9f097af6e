-- work.phenotype_lift_categories: view, version 1, compiled from models/phenotypes/naive_bayes.py
-- The items and categories of each feature that has a lift.
-- Reads: phenotypes.items, work.phenotype_lifts
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.

SELECT
  t5.feature,
  t5.item,
  items.category
FROM (
  SELECT
    t3.feature,
    UNNEST(STR_SPLIT(t3.feature, ' ')) AS item
  FROM (
    SELECT DISTINCT
      phenotype_lifts.feature
    FROM work.phenotype_lifts AS phenotype_lifts
  ) AS t3
) AS t5
INNER JOIN phenotypes.items AS items
  ON t5.item = items.item
