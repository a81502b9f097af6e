-- work.pair_holdings: table, version 1, compiled from models/phenotypes/pairs.py
-- One row per person and paired category.
-- Reads: phenotypes.items, work.pair_categories, work.pair_persons, work.phenotype_holdings
--   stratum [INT] The number of the person's sex and age band, from 0.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   key [SMALLINT] The category's number, from 0 by name.
--   first_date [DATE] The first day in the two periods on which the person got it.

SELECT
  *
FROM (
  SELECT
    t10.stratum,
    t10.person_key,
    t10.key,
    MIN(t10.first_date) AS first_date
  FROM (
    SELECT
      phenotype_holdings.person_key,
      phenotype_holdings.item_key,
      phenotype_holdings.in_features,
      phenotype_holdings.first_date,
      t9.key,
      pair_persons.stratum
    FROM work.phenotype_holdings AS phenotype_holdings
    INNER JOIN (
      SELECT
        items.item_key,
        pair_categories.key
      FROM phenotypes.items AS items
      INNER JOIN work.pair_categories AS pair_categories
        ON items.category = pair_categories.category
    ) AS t9
      ON phenotype_holdings.item_key = t9.item_key
    INNER JOIN work.pair_persons AS pair_persons
      ON phenotype_holdings.person_key = pair_persons.person_key
  ) AS t10
  GROUP BY
    1,
    2,
    3
) AS t11
ORDER BY
  t11.stratum ASC
