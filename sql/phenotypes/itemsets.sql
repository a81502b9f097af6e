-- phenotypes.itemsets: view, version 1, compiled from models/phenotypes/itemsets.py
-- Every set of up to max_order items that at least min_support persons have in the feature period.
-- Reads: work.phenotype_min_idp, work.phenotype_ranks
--   itemset [TEXT] The items, sorted and joined by spaces.
--   size [INT] Number of items.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.
--   min_idp [DOUBLE] The least mutual information, in bits, of an item with the rest of the set; 0 for one item.

SELECT
  ARRAY_TO_STRING(
    LIST_SORT(CAST([t11.item_0, t11.item_1, t11.item_2, t11.item_3] AS TEXT[])),
    ' '
  ) AS itemset,
  t11.size,
  t11.support,
  t11.min_idp
FROM (
  SELECT
    phenotype_min_idp.size,
    phenotype_min_idp.rank_1,
    phenotype_min_idp.rank_2,
    phenotype_min_idp.rank_3,
    phenotype_min_idp.rank_4,
    phenotype_min_idp.support,
    phenotype_min_idp.min_idp,
    t7.item_0,
    t8.item_1,
    t9.item_2,
    t10.item_3
  FROM work.phenotype_min_idp AS phenotype_min_idp
  LEFT OUTER JOIN (
    SELECT
      phenotype_ranks.rank AS rank_1,
      phenotype_ranks.item AS item_0
    FROM work.phenotype_ranks AS phenotype_ranks
  ) AS t7
    ON phenotype_min_idp.rank_1 = t7.rank_1
  LEFT OUTER JOIN (
    SELECT
      phenotype_ranks.rank AS rank_2,
      phenotype_ranks.item AS item_1
    FROM work.phenotype_ranks AS phenotype_ranks
  ) AS t8
    ON phenotype_min_idp.rank_2 = t8.rank_2
  LEFT OUTER JOIN (
    SELECT
      phenotype_ranks.rank AS rank_3,
      phenotype_ranks.item AS item_2
    FROM work.phenotype_ranks AS phenotype_ranks
  ) AS t9
    ON phenotype_min_idp.rank_3 = t9.rank_3
  LEFT OUTER JOIN (
    SELECT
      phenotype_ranks.rank AS rank_4,
      phenotype_ranks.item AS item_3
    FROM work.phenotype_ranks AS phenotype_ranks
  ) AS t10
    ON phenotype_min_idp.rank_4 = t10.rank_4
) AS t11
