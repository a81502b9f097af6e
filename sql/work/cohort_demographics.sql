-- work.cohort_demographics: view, version 1, compiled from models/cohorts/table1.py
-- Each entry in the rows of Table 1 on size, age and sex.
-- Reads: cohorts.members
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   section_order [INT] The section's place in the table.
--   row_order [INT] The characteristic's place in its section.
--   counts [BOOLEAN] Whether the entry counts in the row.
--   value [DOUBLE] The entry's value, where the row is a measure.

SELECT
  cohort,
  entry_key,
  person_id,
  'Size' AS section,
  'Entries' AS characteristic,
  CAST(NULL AS TEXT) AS level,
  1 AS section_order,
  1 AS row_order,
  TRUE AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM cohorts.members
UNION ALL
SELECT
  cohort,
  entry_key,
  person_id,
  'Demographics' AS section,
  'Age' AS characteristic,
  CAST(NULL AS TEXT) AS level,
  2 AS section_order,
  1 AS row_order,
  TRUE AS counts,
  CAST(age AS DOUBLE) AS value
FROM cohorts.members
WHERE age IS NOT NULL
UNION ALL
SELECT
  cohort,
  entry_key,
  person_id,
  'Demographics' AS section,
  'Age group' AS characteristic,
  COALESCE(
    CASE
      WHEN age < 18 THEN '0-17'
      WHEN age < 45 THEN '18-44'
      WHEN age < 65 THEN '45-64'
      WHEN age < 75 THEN '65-74'
      WHEN age < 85 THEN '75-84'
      WHEN age IS NOT NULL THEN '85+'
    END,
    'unknown'
  ) AS level,
  2 AS section_order,
  2 AS row_order,
  TRUE AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM cohorts.members
UNION ALL
SELECT
  cohort,
  entry_key,
  person_id,
  'Demographics' AS section,
  'Sex' AS characteristic,
  COALESCE(sex, 'unknown') AS level,
  2 AS section_order,
  3 AS row_order,
  TRUE AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM cohorts.members
