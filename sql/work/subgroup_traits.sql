-- work.subgroup_traits: view, version 2, compiled from models/subgroups/traits.py
-- One row per person and variable that the person has.
-- Reads: subgroups.cohort, subgroups.features, work.subgroup_diagnoses
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   kind [TEXT] diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.
--   variable [TEXT] A feature such as I50, or sex F, or an age band such as age 60-69.

SELECT index_code, person_key, 'age' AS kind, 'age ' || age_band AS variable
FROM subgroups.cohort
WHERE age IS NOT NULL
UNION ALL
SELECT
  subgroup_diagnoses.index_code,
  subgroup_diagnoses.person_key,
  'diagnosis' AS kind,
  subgroup_diagnoses.feature AS variable
FROM work.subgroup_diagnoses
SEMI JOIN subgroups.features
  ON subgroup_diagnoses.index_code = features.index_code
  AND subgroup_diagnoses.feature = features.feature
UNION ALL
SELECT index_code, person_key, 'sex' AS kind, 'sex ' || sex AS variable
FROM subgroups.cohort
WHERE sex IS NOT NULL
