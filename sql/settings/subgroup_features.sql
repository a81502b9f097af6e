-- settings.subgroup_features: table, version 1, compiled from models/subgroups/cohorts.py
-- The feature that each code counts as. Codes that are left out have no row.
--   code_key [INTEGER] The code's number in store.codes.
--   feature [VARCHAR] A diagnosis of the profiles: a category, or a code that is split from its category.
--   title [VARCHAR] What the feature means.
--   split [BOOLEAN] Whether the feature's category is split by split_codes.

-- A Python step fills this table.
