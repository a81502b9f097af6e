-- phenotypes.feature_items: table, version 2, compiled from models/phenotypes/naive_bayes.py
-- The items and categories of each feature of the selected model.
-- Reads: phenotypes.features, phenotypes.items
--   feature_key [INT] The feature's place in the order of assignment, from 0. Not stable.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.

WITH features_with_item AS (
  SELECT feature_key, feature, UNNEST(STR_SPLIT(feature, ' ')) AS item
  FROM phenotypes.features
)
SELECT features_with_item.feature_key, features_with_item.feature, features_with_item.item, items.category
FROM features_with_item
INNER JOIN phenotypes.items ON features_with_item.item = items.item
