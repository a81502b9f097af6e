-- work.pair_holdings: view, version 2, compiled from models/phenotypes/pairs.py
-- One row per person and item of a paired category.
-- Reads: phenotypes.items, work.pair_categories, work.phenotype_holdings
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   code_key [SMALLINT] The category's number.
--   day [INT] The first day, counted from 1970; 0 without dates.

WITH items_joined AS (
  SELECT items.item_key, pair_categories.key
  FROM phenotypes.items
  INNER JOIN work.pair_categories ON items.category = pair_categories.category
)
SELECT
  phenotype_holdings.person_key,
  items_joined.key AS code_key,
  COALESCE(CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), phenotype_holdings.first_date) AS INT), 0) AS day
FROM work.phenotype_holdings
INNER JOIN items_joined ON phenotype_holdings.item_key = items_joined.item_key
