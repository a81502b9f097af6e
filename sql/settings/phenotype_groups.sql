-- settings.phenotype_groups: table, version 1, compiled from models/phenotypes/groups.py
-- Where phenotypes come from. One row, or none if the analysis is off.
-- Keys: phenotypes_from
--   phenotypes_from [VARCHAR] Find phenotypes among the disease's own persons, and test them; or, as the paper does, take the clusters of the whole network, untested, and compare the two with the most features.

-- A Python step fills this table.
