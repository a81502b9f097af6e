-- subgroups.registry_demographics: view, version 1, compiled from models/subgroups/cohorts.py
-- The age and sex of everyone in the registry who has each index disease, before any rule leaves persons out.
-- Reads: settings.subgroups, work.subgroup_candidates
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   sex [TEXT] F, M, or null where unknown.
--   age_band [TEXT] Age band at the first record of the disease.
--   persons [BIGINT] Persons of this age band and sex.

SELECT
  subgroup_candidates.index_code,
  subgroup_candidates.sex,
  CAST(subgroup_candidates.age - (
    subgroup_candidates.age % subgroups.age_band_years
  ) AS TEXT) || '-' || CAST(subgroup_candidates.age - (
    subgroup_candidates.age % subgroups.age_band_years
  ) + subgroups.age_band_years - 1 AS TEXT) AS age_band,
  COUNT(*) AS persons
FROM work.subgroup_candidates
CROSS JOIN settings.subgroups
GROUP BY 1, 2, 3
