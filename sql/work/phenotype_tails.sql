-- work.phenotype_tails: view, version 1, compiled from models/phenotypes/itemsets.py
-- Each of a person's frequent items, with the commoner ones that can join it in a set.
-- Reads: work.phenotype_baskets
--   set_key [INT] The rank of one of a person's items.
--   tail [INT[]] The ranks of their commoner items.

SELECT
  LIST_EXTRACT(
    t1.basket,
    (
      t1.place - 1
    ) + CAST((
      t1.place - 1
    ) >= 0 AS BIGINT)
  ) AS set_key,
  ARRAY_SLICE(
    t1.basket,
    CASE WHEN t1.place < 0 THEN t1.place ELSE t1.place + 1 END,
    LENGTH(t1.basket)
  ) AS tail
FROM (
  SELECT
    phenotype_baskets.basket,
    UNNEST(RANGE(1, ARRAY_LENGTH(phenotype_baskets.basket), 1)) AS place
  FROM work.phenotype_baskets AS phenotype_baskets
) AS t1
