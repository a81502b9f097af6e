-- subgroups.cohort: table, version 1, compiled from models/subgroup_cohorts.py
-- The persons of each index disease.
-- Reads: settings.subgroups, work.subgroup_candidates
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   window_end [DATE] The day after the diagnosis window, which is also the landmark; null with no dates.
--   sex [TEXT] F, M, or null where unknown.
--   age [BIGINT] Age in completed years at the index date.
--   age_band [TEXT] Age band at the index date, such as 60-69.

SELECT
  t4.index_code,
  t4.person_key,
  t4.person_id,
  t4.index_date,
  t4.window_end,
  t4.sex,
  t4.age,
  CAST(t4.age - (
    t4.age % subgroups.age_band_years
  ) AS TEXT) || '-' || CAST((
    (
      t4.age - (
        t4.age % subgroups.age_band_years
      )
    ) + subgroups.age_band_years
  ) - 1 AS TEXT) AS age_band
FROM (
  SELECT
    *
  FROM work.subgroup_candidates AS subgroup_candidates
  WHERE
    subgroup_candidates.failed_step IS NULL
) AS t4
CROSS JOIN settings.subgroups AS subgroups
