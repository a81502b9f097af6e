-- work.phenotype_min_idp: table, version 2, compiled from models/phenotypes/itemsets.py
-- The frequent itemsets with their minIDP, to 12 decimals so that equal values tie on every machine.
-- Reads: work.phenotype_information, work.phenotype_supports
--   size [INT] Number of items.
--   rank_1 [INT] Rank of the set's rarest item.
--   rank_2 [INT] Rank of its second rarest item, or 0.
--   rank_3 [INT] Rank of its third rarest item, or 0.
--   rank_4 [INT] Rank of its fourth rarest item, or 0.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.
--   min_idp [DOUBLE] The least mutual information, in bits, of an item with the rest of the set; 0 for one item.

SELECT size, rank_1, rank_2, rank_3, rank_4, support, CAST(ROUND(MIN(bits), 12) AS DOUBLE) AS min_idp
FROM work.phenotype_information
GROUP BY 1, 2, 3, 4, 5, 6
UNION ALL
SELECT size, rank_1, rank_2, rank_3, rank_4, support, 0.0 AS min_idp
FROM work.phenotype_supports
WHERE size = 1
