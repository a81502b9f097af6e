-- settings.subgroup_diseases: table, version 1, compiled from models/subgroups/cohorts.py
-- The index diseases.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   title [VARCHAR] What the index code means.

-- A Python step fills this table.
