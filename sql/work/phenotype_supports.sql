-- work.phenotype_supports: table, version 1, compiled from models/phenotypes/itemsets.py
-- The frequent itemsets, by the ranks of their items.
--   size [INTEGER] Number of items.
--   rank_1 [INTEGER] Rank of the set's rarest item.
--   rank_2 [INTEGER] Rank of its second rarest item, or 0.
--   rank_3 [INTEGER] Rank of its third rarest item, or 0.
--   rank_4 [INTEGER] Rank of its fourth rarest item, or 0.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.

-- A Python step fills this table.
