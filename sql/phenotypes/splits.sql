-- phenotypes.splits: table, version 1, compiled from models/phenotypes/groups.py
-- The test that each two phenotypes of a disease passed: they foretell different new diagnoses in held-out persons.
--   index_code [VARCHAR] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   cluster [INTEGER] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   versus [INTEGER] The other phenotype.
--   gain [DOUBLE] The held-out log-likelihood gained over one joint group, for each person with a new diagnosis.
--   z [DOUBLE] That gain over its standard error.

-- A Python step fills this table.
