-- phenotypes.companions: table, version 1, compiled from models/phenotypes/groups.py
-- The categories that go with a disease, and the phenotype that each one marks. From the network, they are the features that hold the disease.
--   index_code [VARCHAR] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   feature [VARCHAR] The category or feature.
--   cluster [INTEGER] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   persons [BIGINT] Persons with the disease who have it in the feature period.
--   ratio [DOUBLE] Those persons, over the number expected from similar persons without the disease.

-- A Python step fills this table.
