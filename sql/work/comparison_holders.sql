-- work.comparison_holders: table, version 2, compiled from models/phenotypes/groups.py
-- The persons of each disease that has phenotypes, on integer keys.
--   index_code [VARCHAR] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   person_key [INTEGER] The person's number in store.persons.
--   cluster [INTEGER] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   feature [VARCHAR] The person's strongest companion in that phenotype; from the network, their first feature that holds the disease.

-- A Python step fills this table.
