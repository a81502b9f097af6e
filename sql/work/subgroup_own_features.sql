-- work.subgroup_own_features: view, version 1, compiled from models/subgroups/cohorts.py
-- The features that only repeat the index disease.
-- Reads: settings.subgroup_features, settings.subgroup_index_codes
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.

SELECT DISTINCT
  t4.index_code,
  t4.feature
FROM (
  SELECT
    subgroup_index_codes.index_code,
    subgroup_index_codes.code_key,
    subgroup_features.feature,
    subgroup_features.title,
    subgroup_features.split
  FROM settings.subgroup_index_codes AS subgroup_index_codes
  INNER JOIN settings.subgroup_features AS subgroup_features
    ON subgroup_index_codes.code_key = subgroup_features.code_key
) AS t4
WHERE
  NOT (
    t4.split
  )
