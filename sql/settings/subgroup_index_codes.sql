-- settings.subgroup_index_codes: table, version 1, compiled from models/subgroups/cohorts.py
-- The codes that make up each index disease.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   code_key [INTEGER] The code's number in store.codes.

-- A Python step fills this table.
