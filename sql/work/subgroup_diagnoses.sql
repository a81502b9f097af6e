-- work.subgroup_diagnoses: portable table, version 1, compiled from models/subgroup_cohorts.py
-- The distinct diagnoses of each person in the window from the index date, or all of them with no dates.
-- Reads: settings.subgroup_features, store.diagnoses, subgroups.cohort
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.

SELECT DISTINCT
  t8.index_code,
  t8.person_key,
  t8.feature
FROM (
  SELECT
    cohort.index_code,
    cohort.person_key,
    cohort.person_id,
    cohort.index_date,
    cohort.window_end,
    cohort.sex,
    cohort.age,
    cohort.age_band,
    t7.date,
    t7.feature
  FROM subgroups.cohort AS cohort
  INNER JOIN (
    SELECT
      diagnoses.person_key,
      diagnoses.date,
      subgroup_features.feature
    FROM store.diagnoses AS diagnoses
    INNER JOIN settings.subgroup_features AS subgroup_features
      ON diagnoses.code_key = subgroup_features.code_key
  ) AS t7
    ON cohort.person_key = t7.person_key
) AS t8
WHERE
  (
    t8.index_date IS NULL
  )
  OR (
    (
      t8.date >= t8.index_date
    ) AND (
      t8.date < t8.window_end
    )
  )
