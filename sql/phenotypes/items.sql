-- phenotypes.items: portable table, version 2, compiled from models/phenotypes/items.py
-- The items that the cohort has.
-- Reads: settings.phenotype_periods, work.phenotype_category_keys, work.phenotype_holdings
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.
--   feature_persons [BIGINT] Persons of the cohort who have the item in the feature period.
--   persons [BIGINT] Persons of the cohort who have the item by the end of the target period.

WITH phenotype_holdings_by_item AS (
  SELECT item_key, COUNT(*) FILTER(WHERE in_features) AS feature_persons, COUNT(*) AS persons
  FROM work.phenotype_holdings
  GROUP BY 1
)
SELECT
  phenotype_holdings_by_item.item_key,
  REPLACE(phenotype_category_keys.category, ' ', '_') || CASE
    WHEN NOT phenotype_periods.has_roles THEN ''
    WHEN (phenotype_holdings_by_item.item_key % 2) = 0 THEN 'p'
    ELSE 's'
  END AS item,
  phenotype_category_keys.category,
  phenotype_holdings_by_item.feature_persons,
  phenotype_holdings_by_item.persons
FROM phenotype_holdings_by_item
INNER JOIN work.phenotype_category_keys
  ON phenotype_holdings_by_item.item_key - (
    phenotype_holdings_by_item.item_key % 2
  ) = phenotype_category_keys.category_key * 2
CROSS JOIN settings.phenotype_periods
