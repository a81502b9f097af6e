-- work.subgroup_lab_scores: view, version 1, compiled from models/subgroups/labs.py
-- Each value's place among persons of the same sex and age.
-- Reads: subgroups.lab_values, work.subgroup_eligible
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   sex [TEXT] F, M, or null where unknown.
--   age_group [BIGINT] The lowest age of the person's group: single years under 5, then five years.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   score [DOUBLE] The value's mid-rank among the persons of its sex and age group, over their number plus 1, less 0.5.

WITH values_in_strata AS (
  SELECT
    lab_values.index_code,
    lab_values.test,
    lab_values.unit,
    lab_values.person_key,
    lab_values.value,
    subgroup_eligible.sex,
    CASE
      WHEN subgroup_eligible.age < 5 THEN subgroup_eligible.age
      ELSE subgroup_eligible.age - (subgroup_eligible.age % 5)
    END AS age_group
  FROM subgroups.lab_values
  INNER JOIN work.subgroup_eligible
    ON lab_values.index_code = subgroup_eligible.index_code
    AND lab_values.person_key = subgroup_eligible.person_key
)
SELECT
  index_code,
  test,
  unit,
  sex,
  age_group,
  person_key,
  (
    RANK() OVER (
      PARTITION BY index_code, test, unit, sex, age_group
      ORDER BY value ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 + (
      COUNT(value) OVER (
        PARTITION BY index_code, test, unit, sex, age_group, value
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) + 1
    ) / 2
  ) / (
    COUNT(value) OVER (
      PARTITION BY index_code, test, unit, sex, age_group
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) + 1
  ) - 0.5 AS score
FROM values_in_strata
