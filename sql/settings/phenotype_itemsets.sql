-- settings.phenotype_itemsets: table, version 1, compiled from models/phenotype_itemsets.py
-- Which itemsets are counted. One row, or none if the analysis is off.
--   min_support [INTEGER] The fewest persons who hold a frequent itemset.

-- A Python step fills this table.
