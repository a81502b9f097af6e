-- phenotypes.itemsets: view, version 2, compiled from models/phenotypes/itemsets.py
-- Every set of up to max_order items that at least min_support persons have in the feature period.
-- Reads: work.phenotype_min_idp, work.phenotype_ranks
--   itemset [TEXT] The items, sorted and joined by spaces.
--   size [INT] Number of items.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.
--   min_idp [DOUBLE] The least mutual information, in bits, of an item with the rest of the set; 0 for one item.

SELECT
  ARRAY_TO_STRING(
    LIST_SORT(
      CAST([ phenotype_ranks.item, phenotype_ranks_2.item, phenotype_ranks_3.item, phenotype_ranks_4.item
      ] AS TEXT[])
    ),
    ' '
  ) AS itemset,
  phenotype_min_idp.size,
  phenotype_min_idp.support,
  phenotype_min_idp.min_idp
FROM work.phenotype_min_idp
LEFT OUTER JOIN work.phenotype_ranks ON phenotype_min_idp.rank_1 = phenotype_ranks.rank
LEFT OUTER JOIN work.phenotype_ranks AS phenotype_ranks_2 ON phenotype_min_idp.rank_2 = phenotype_ranks_2.rank
LEFT OUTER JOIN work.phenotype_ranks AS phenotype_ranks_3 ON phenotype_min_idp.rank_3 = phenotype_ranks_3.rank
LEFT OUTER JOIN work.phenotype_ranks AS phenotype_ranks_4 ON phenotype_min_idp.rank_4 = phenotype_ranks_4.rank
