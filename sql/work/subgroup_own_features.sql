-- work.subgroup_own_features: view, version 2, compiled from models/subgroups/cohorts.py
-- The features that only repeat the index disease.
-- Reads: settings.subgroup_features, settings.subgroup_index_codes
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.

SELECT DISTINCT subgroup_index_codes.index_code, subgroup_features.feature
FROM settings.subgroup_index_codes
INNER JOIN settings.subgroup_features ON subgroup_index_codes.code_key = subgroup_features.code_key
WHERE NOT subgroup_features.split
