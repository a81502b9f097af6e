-- settings.subgroup_labs: table, version 1, compiled from models/subgroups/labs.py
-- One row with the settings of the subgroups' lab comparisons.
-- Keys: lab_tests, lab_window_months, lab_min_persons
--   lab_tests [INTEGER] How many of each disease's commonest lab tests to compare.
--   lab_window_months [INTEGER] How far from the index date a lab value may lie.
--   lab_min_persons [INTEGER] Persons with a value that a cluster and the rest each need for a comparison.

-- A Python step fills this table.
