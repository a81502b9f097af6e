-- work.phenotype_baskets: view, version 2, compiled from models/phenotypes/itemsets.py
-- Each person's frequent items in the feature period.
-- Reads: work.phenotype_holdings, work.phenotype_ranks
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   basket [INT[]] The ranks of the person's frequent items, rising.

WITH phenotype_holdings_filtered AS (
  SELECT *
  FROM work.phenotype_holdings
  WHERE in_features
)
SELECT
  phenotype_holdings_filtered.person_key,
  LIST_SORT(ARRAY_AGG(phenotype_ranks.rank) FILTER(WHERE phenotype_ranks.rank IS NOT NULL)) AS basket
FROM phenotype_holdings_filtered
INNER JOIN work.phenotype_ranks ON phenotype_holdings_filtered.item_key = phenotype_ranks.item_key
GROUP BY 1
