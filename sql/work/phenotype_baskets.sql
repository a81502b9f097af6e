-- work.phenotype_baskets: view, version 1, compiled from models/phenotypes/itemsets.py
-- Each person's frequent items in the feature period.
-- Reads: work.phenotype_holdings, work.phenotype_ranks
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   basket [INT[]] The ranks of the person's frequent items, rising.

SELECT
  t5.person_key,
  LIST_SORT(ARRAY_AGG(t5.rank) FILTER(WHERE
    t5.rank IS NOT NULL)) AS basket
FROM (
  SELECT
    t4.person_key,
    t4.item_key,
    t4.in_features,
    t4.first_date,
    phenotype_ranks.item,
    phenotype_ranks.category,
    phenotype_ranks.rank,
    phenotype_ranks.support
  FROM (
    SELECT
      *
    FROM work.phenotype_holdings AS phenotype_holdings
    WHERE
      phenotype_holdings.in_features
  ) AS t4
  INNER JOIN work.phenotype_ranks AS phenotype_ranks
    ON t4.item_key = phenotype_ranks.item_key
) AS t5
GROUP BY
  1
