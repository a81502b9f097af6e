-- work.comparison_sets: table, version 1, compiled from models/phenotypes/comparison_groups.py
-- The matched sets, on integer keys.
--   index_code [VARCHAR] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   set_id [INTEGER] The matched set's number within its index code, from 1.
--   place [INTEGER] The person's number within the index code, from 0: set by set, and arm by arm within a set.
--   person_key [INTEGER] The person's number in store.persons.
--   arm [VARCHAR] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.

-- A Python step fills this table.
