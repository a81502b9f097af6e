-- work.phenotype_information: view, version 2, compiled from models/phenotypes/itemsets.py
-- How much the rest of a set tells about each of its items.
-- Reads: work.phenotype_splits
--   size [INT] Number of items.
--   rank_1 [INT] Rank of the set's rarest item.
--   rank_2 [INT] Rank of its second rarest item, or 0.
--   rank_3 [INT] Rank of its third rarest item, or 0.
--   rank_4 [INT] Rank of its fourth rarest item, or 0.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.
--   bits [DOUBLE] The table's mutual information; 0 unless positively associated.

SELECT
  size,
  rank_1,
  rank_2,
  rank_3,
  rank_4,
  support,
  CASE
    WHEN support * persons > item_support * rest_support THEN (
      CASE
        WHEN support > 0 THEN support * LOG(2, support * persons / (item_support * rest_support))
        ELSE 0.0
      END + CASE
        WHEN item_support - support > 0 THEN (
          item_support - support
        ) * LOG(2, (item_support - support) * persons / (item_support * (persons - rest_support)))
        ELSE 0.0
      END + CASE
        WHEN rest_support - support > 0 THEN (
          rest_support - support
        ) * LOG(2, (rest_support - support) * persons / ((persons - item_support) * rest_support))
        ELSE 0.0
      END + CASE
        WHEN persons - item_support - rest_support + support > 0 THEN (
          persons - item_support - rest_support + support
        ) * LOG(
          2,
          (
            persons - item_support - rest_support + support
          ) * persons / ((persons - item_support) * (persons - rest_support))
        )
        ELSE 0.0
      END
    ) / persons
    ELSE 0.0
  END AS bits
FROM work.phenotype_splits
