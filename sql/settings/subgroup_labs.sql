-- settings.subgroup_labs: table, version 1, compiled from models/subgroup_traits.py
-- One row with the settings of the subgroups' lab comparisons.
--   lab_tests [INTEGER] How many of each disease's commonest tests are compared.
--   lab_window_months [INTEGER] How far from the index date a value may lie.
--   lab_min_persons [INTEGER] Persons with a value that each side needs.

-- A Python step fills this table.
