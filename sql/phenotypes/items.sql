-- phenotypes.items: portable table, version 1, compiled from models/phenotypes/cohort.py
-- The items that the cohort has.
-- Reads: settings.phenotype_periods, work.phenotype_categories, work.phenotype_holdings
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.
--   feature_persons [BIGINT] Persons of the cohort who have the item in the feature period.
--   persons [BIGINT] Persons of the cohort who have the item by the end of the target period.

SELECT
  t7.item_key,
  t6.category || CASE
    WHEN NOT (
      phenotype_periods.has_roles
    )
    THEN ''
    WHEN (
      t7.item_key % 2
    ) = 0
    THEN 'p'
    ELSE 's'
  END AS item,
  t6.category,
  t7.feature_persons,
  t7.persons
FROM (
  SELECT
    phenotype_holdings.item_key,
    COUNT(*) FILTER(WHERE
      phenotype_holdings.in_features) AS feature_persons,
    COUNT(*) AS persons
  FROM work.phenotype_holdings AS phenotype_holdings
  GROUP BY
    1
) AS t7
INNER JOIN (
  SELECT DISTINCT
    phenotype_categories.category_key,
    phenotype_categories.category
  FROM work.phenotype_categories AS phenotype_categories
) AS t6
  ON (
    t7.item_key - (
      t7.item_key % 2
    )
  ) = (
    t6.category_key * 2
  )
CROSS JOIN settings.phenotype_periods AS phenotype_periods
