-- phenotypes.feature_items: table, version 1, compiled from models/phenotypes/naive_bayes.py
-- The items and categories of each feature of the selected model.
-- Reads: phenotypes.features, phenotypes.items
--   feature_key [INT] The feature's place in the order of assignment, from 0. Not stable.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.

SELECT
  t4.feature_key,
  t4.feature,
  t4.item,
  items.category
FROM (
  SELECT
    features.feature_key,
    features.feature,
    UNNEST(STR_SPLIT(features.feature, ' ')) AS item
  FROM phenotypes.features AS features
) AS t4
INNER JOIN phenotypes.items AS items
  ON t4.item = items.item
