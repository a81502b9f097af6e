-- subgroups.features: table, version 2, compiled from models/subgroups/cohorts.py
-- The diagnoses that each index disease is clustered on: common enough, not held by all, not the disease itself.
-- Reads: settings.subgroup_features, settings.subgroups, work.subgroup_diagnoses, work.subgroup_eligible, work.subgroup_own_features
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.
--   title [TEXT] What the feature means.
--   persons [BIGINT] Persons of the index disease who have the feature in their window.
--   cohort_persons [BIGINT] All persons of the index disease.
--   prevalence [DOUBLE] persons / cohort_persons.

SELECT
  t13.index_code,
  t13.feature,
  t13.title,
  t13.persons,
  t13.cohort_persons,
  t13.persons / t13.cohort_persons AS prevalence
FROM (
  SELECT
    t9.index_code,
    t9.feature,
    t9.persons,
    t10.cohort_persons,
    t12.title,
    subgroups.index_start,
    subgroups.index_end,
    subgroups.washout_months,
    subgroups.window_months,
    subgroups.min_prevalence,
    subgroups.age_band_years,
    subgroups.dated,
    subgroups.last_day
  FROM (
    SELECT
      subgroup_diagnoses.index_code,
      subgroup_diagnoses.feature,
      COUNT(*) AS persons
    FROM work.subgroup_diagnoses AS subgroup_diagnoses
    GROUP BY
      1,
      2
  ) AS t9
  ANTI JOIN work.subgroup_own_features AS subgroup_own_features
    ON t9.index_code = subgroup_own_features.index_code AND t9.feature = subgroup_own_features.feature
  INNER JOIN (
    SELECT
      subgroup_eligible.index_code,
      COUNT(*) AS cohort_persons
    FROM work.subgroup_eligible AS subgroup_eligible
    GROUP BY
      1
  ) AS t10
    ON t9.index_code = t10.index_code
  INNER JOIN (
    SELECT
      subgroup_features.feature,
      MIN(subgroup_features.title) AS title
    FROM settings.subgroup_features AS subgroup_features
    GROUP BY
      1
  ) AS t12
    ON t9.feature = t12.feature
  CROSS JOIN settings.subgroups AS subgroups
) AS t13
WHERE
  (
    t13.persons / t13.cohort_persons
  ) >= t13.min_prevalence
  AND t13.persons < t13.cohort_persons
