-- work.phenotype_ranks: table, version 2, compiled from models/phenotypes/itemsets.py
-- The frequent items of the feature period.
-- Reads: phenotypes.items, settings.phenotype_itemsets
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.
--   rank [INT] The item's place from the rarest, from 1.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.

SELECT
  items.item_key,
  items.item,
  items.category,
  CAST(ROW_NUMBER() OVER (
    ORDER BY items.feature_persons ASC, items.item_key ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 + 1 AS INT) AS rank,
  items.feature_persons AS support
FROM phenotypes.items
INNER JOIN settings.phenotype_itemsets ON items.feature_persons >= phenotype_itemsets.min_support
