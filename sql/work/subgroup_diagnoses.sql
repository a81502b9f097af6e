-- work.subgroup_diagnoses: portable table, version 1, compiled from models/subgroups/cohorts.py
-- The distinct diagnoses of each person in the window from the index date, or all of them with no dates.
-- Reads: settings.subgroup_features, store.diagnoses, work.subgroup_eligible
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.

SELECT DISTINCT
  t8.index_code,
  t8.person_key,
  t8.feature
FROM (
  SELECT
    subgroup_eligible.index_code,
    subgroup_eligible.person_key,
    subgroup_eligible.person_id,
    subgroup_eligible.index_date,
    subgroup_eligible.window_end,
    subgroup_eligible.sex,
    subgroup_eligible.age,
    t7.date,
    t7.feature
  FROM work.subgroup_eligible AS subgroup_eligible
  INNER JOIN (
    SELECT
      diagnoses.person_key,
      diagnoses.date,
      subgroup_features.feature
    FROM store.diagnoses AS diagnoses
    INNER JOIN settings.subgroup_features AS subgroup_features
      ON diagnoses.code_key = subgroup_features.code_key
  ) AS t7
    ON subgroup_eligible.person_key = t7.person_key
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
