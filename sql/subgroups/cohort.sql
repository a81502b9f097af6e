-- subgroups.cohort: view, version 2, compiled from models/subgroups/cohorts.py
-- The persons of each index disease.
-- Reads: settings.subgroups, work.subgroup_eligible
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   window_end [DATE] The day after the diagnosis window, which is also the landmark; null with no dates.
--   sex [TEXT] F, M, or null where unknown.
--   age [BIGINT] Age in completed years at the index date.
--   age_band [TEXT] Age band at the index date, such as 60-69.

SELECT
  subgroup_eligible.index_code,
  subgroup_eligible.person_key,
  subgroup_eligible.person_id,
  subgroup_eligible.index_date,
  subgroup_eligible.window_end,
  subgroup_eligible.sex,
  subgroup_eligible.age,
  CAST(subgroup_eligible.age - (
    subgroup_eligible.age % subgroups.age_band_years
  ) AS TEXT) || '-' || CAST(subgroup_eligible.age - (
    subgroup_eligible.age % subgroups.age_band_years
  ) + subgroups.age_band_years - 1 AS TEXT) AS age_band
FROM work.subgroup_eligible
CROSS JOIN settings.subgroups
