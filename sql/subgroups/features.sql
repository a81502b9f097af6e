-- subgroups.features: table, version 2, compiled from models/subgroups/cohorts.py
-- The diagnoses that each index disease is clustered on: common enough, not held by all, not the disease itself.
-- Reads: settings.subgroup_features, settings.subgroups, work.subgroup_diagnoses, work.subgroup_eligible, work.subgroup_own_features
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.
--   title [TEXT] What the feature means.
--   persons [BIGINT] Persons of the index disease who have the feature in their window.
--   cohort_persons [BIGINT] All persons of the index disease.
--   prevalence [DOUBLE] persons / cohort_persons.

WITH subgroup_diagnoses_by_feature AS (
  SELECT index_code, feature, COUNT(*) AS persons
  FROM work.subgroup_diagnoses
  GROUP BY 1, 2
),
subgroup_eligible_by_index_code AS (
  SELECT index_code, COUNT(*) AS cohort_persons
  FROM work.subgroup_eligible
  GROUP BY 1
),
subgroup_features_by_feature AS (
  SELECT feature, MIN(title) AS title
  FROM settings.subgroup_features
  GROUP BY 1
)
SELECT
  subgroup_diagnoses_by_feature.index_code,
  subgroup_diagnoses_by_feature.feature,
  subgroup_features_by_feature.title,
  subgroup_diagnoses_by_feature.persons,
  subgroup_eligible_by_index_code.cohort_persons,
  subgroup_diagnoses_by_feature.persons / subgroup_eligible_by_index_code.cohort_persons AS prevalence
FROM subgroup_diagnoses_by_feature
ANTI JOIN work.subgroup_own_features
  ON subgroup_diagnoses_by_feature.index_code = subgroup_own_features.index_code
  AND subgroup_diagnoses_by_feature.feature = subgroup_own_features.feature
INNER JOIN subgroup_eligible_by_index_code
  ON subgroup_diagnoses_by_feature.index_code = subgroup_eligible_by_index_code.index_code
INNER JOIN subgroup_features_by_feature
  ON subgroup_diagnoses_by_feature.feature = subgroup_features_by_feature.feature
CROSS JOIN settings.subgroups
WHERE
  subgroup_diagnoses_by_feature.persons / subgroup_eligible_by_index_code.cohort_persons >= subgroups.min_prevalence
  AND subgroup_diagnoses_by_feature.persons < subgroup_eligible_by_index_code.cohort_persons
