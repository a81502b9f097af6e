-- subgroups.profiles: view, version 2, compiled from models/subgroups/cohorts.py
-- What is clustered: one row per index disease, person and feature that the person has.
-- Reads: store.persons, subgroups.features, work.subgroup_diagnoses
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   feature [TEXT] A diagnosis of the profiles: a category, or a code that is split from its category.

SELECT
  subgroup_diagnoses.index_code,
  subgroup_diagnoses.person_key,
  persons.person_id,
  subgroup_diagnoses.feature
FROM work.subgroup_diagnoses
SEMI JOIN subgroups.features
  ON subgroup_diagnoses.index_code = features.index_code
  AND subgroup_diagnoses.feature = features.feature
INNER JOIN store.persons ON subgroup_diagnoses.person_key = persons.person_key
