-- work.subgroup_traits: view, version 1, compiled from models/subgroups/traits.py
-- One row per person and variable that the person has.
-- Reads: subgroups.cohort, subgroups.features, work.subgroup_diagnoses
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   kind [TEXT] diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.
--   variable [TEXT] A feature such as I50, or sex F, or an age band such as age 60-69.

SELECT
  *
FROM (
  SELECT
    cohort.index_code,
    cohort.person_key,
    'age' AS kind,
    'age ' || cohort.age_band AS variable
  FROM subgroups.cohort AS cohort
  WHERE
    cohort.age IS NOT NULL
) AS t5
UNION ALL
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      subgroup_diagnoses.index_code,
      subgroup_diagnoses.person_key,
      'diagnosis' AS kind,
      subgroup_diagnoses.feature AS variable
    FROM work.subgroup_diagnoses AS subgroup_diagnoses
    SEMI JOIN subgroups.features AS features
      ON subgroup_diagnoses.index_code = features.index_code AND subgroup_diagnoses.feature = features.feature
  ) AS t7
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      cohort.index_code,
      cohort.person_key,
      'sex' AS kind,
      'sex ' || cohort.sex AS variable
    FROM subgroups.cohort AS cohort
    WHERE
      cohort.sex IS NOT NULL
  ) AS t6
) AS t8
