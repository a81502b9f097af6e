-- work.phenotype_min_idp: table, version 1, compiled from models/phenotypes/itemsets.py
-- The frequent itemsets with their minIDP, to 12 decimals so that equal values tie on every machine.
-- Reads: work.phenotype_information, work.phenotype_supports
--   size [INT] Number of items.
--   rank_1 [INT] Rank of the set's rarest item.
--   rank_2 [INT] Rank of its second rarest item, or 0.
--   rank_3 [INT] Rank of its third rarest item, or 0.
--   rank_4 [INT] Rank of its fourth rarest item, or 0.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.
--   min_idp [DOUBLE] The least mutual information, in bits, of an item with the rest of the set; 0 for one item.

SELECT
  *
FROM (
  SELECT
    phenotype_information.size,
    phenotype_information.rank_1,
    phenotype_information.rank_2,
    phenotype_information.rank_3,
    phenotype_information.rank_4,
    phenotype_information.support,
    CAST(ROUND(MIN(phenotype_information.bits), 12) AS DOUBLE) AS min_idp
  FROM work.phenotype_information AS phenotype_information
  GROUP BY
    1,
    2,
    3,
    4,
    5,
    6
) AS t3
UNION ALL
SELECT
  *
FROM (
  SELECT
    phenotype_supports.size,
    phenotype_supports.rank_1,
    phenotype_supports.rank_2,
    phenotype_supports.rank_3,
    phenotype_supports.rank_4,
    phenotype_supports.support,
    0.0 AS min_idp
  FROM work.phenotype_supports AS phenotype_supports
  WHERE
    phenotype_supports.size = 1
) AS t2
