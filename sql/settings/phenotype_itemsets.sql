-- settings.phenotype_itemsets: table, version 1, compiled from models/phenotypes/itemsets.py
-- Which itemsets are counted. One row, or none if the analysis is off.
-- Keys: min_support
--   min_support [INTEGER] The fewest persons in an itemset, a feature or a phenotype.

-- A Python step fills this table.
