-- work.pair_holdings: table, version 2, compiled from models/phenotypes/pairs.py
-- One row per person and paired category.
-- Reads: phenotypes.items, work.pair_categories, work.pair_persons, work.phenotype_holdings
--   stratum [INT] The number of the person's sex and age band, from 0.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   key [SMALLINT] The category's number, from 0 by name.
--   first_date [DATE] The first day in the two periods on which the person got it.

WITH items_joined AS (
  SELECT items.item_key, pair_categories.key
  FROM phenotypes.items
  INNER JOIN work.pair_categories ON items.category = pair_categories.category
),
phenotype_holdings_by_key AS (
  SELECT
    pair_persons.stratum,
    phenotype_holdings.person_key,
    items_joined.key,
    MIN(phenotype_holdings.first_date) AS first_date
  FROM work.phenotype_holdings
  INNER JOIN items_joined ON phenotype_holdings.item_key = items_joined.item_key
  INNER JOIN work.pair_persons ON phenotype_holdings.person_key = pair_persons.person_key
  GROUP BY 1, 2, 3
)
SELECT *
FROM phenotype_holdings_by_key
ORDER BY phenotype_holdings_by_key.stratum ASC
