-- work.subgroup_diagnoses: portable table, version 2, compiled from models/subgroups/cohorts.py
-- The distinct diagnoses of each person in the window from the index date, or all of them with no dates.
-- Reads: settings.subgroup_features, store.diagnoses, work.subgroup_eligible
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.

WITH diagnoses_joined AS (
  SELECT diagnoses.person_key, diagnoses.date, subgroup_features.feature
  FROM store.diagnoses
  INNER JOIN settings.subgroup_features ON diagnoses.code_key = subgroup_features.code_key
)
SELECT DISTINCT subgroup_eligible.index_code, subgroup_eligible.person_key, diagnoses_joined.feature
FROM work.subgroup_eligible
INNER JOIN diagnoses_joined ON subgroup_eligible.person_key = diagnoses_joined.person_key
WHERE
  subgroup_eligible.index_date IS NULL
  OR (
    diagnoses_joined.date >= subgroup_eligible.index_date
    AND diagnoses_joined.date < subgroup_eligible.window_end
  )
