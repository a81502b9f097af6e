-- work.phenotype_tails: view, version 2, compiled from models/phenotypes/itemsets.py
-- Each of a person's frequent items, with the commoner ones that can join it in a set.
-- Reads: work.phenotype_baskets
--   set_key [INT] The rank of one of a person's items.
--   tail [INT[]] The ranks of their commoner items.

WITH phenotype_baskets_with_place AS (
  SELECT basket, UNNEST(RANGE(1, ARRAY_LENGTH(basket), 1)) AS place
  FROM work.phenotype_baskets
)
SELECT
  LIST_EXTRACT(basket, place - 1 + CAST(place - 1 >= 0 AS BIGINT)) AS set_key,
  ARRAY_SLICE(basket, CASE WHEN place < 0 THEN place ELSE place + 1 END, LENGTH(basket)) AS tail
FROM phenotype_baskets_with_place
