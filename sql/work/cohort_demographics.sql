-- work.cohort_demographics: view, version 1, compiled from models/cohorts/table1.py
-- The rows of Table 1 that count all entries, and those of each age group and sex.
-- Reads: cohorts.members
--   cohort [TEXT] The cohort's name in the study file.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   section_order [INT] The section's place in the table.
--   row_order [INT] The characteristic's place in its section.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.

WITH members_with_row_order AS (
  SELECT
    cohort,
    person_id,
    'Demographics' AS section,
    'Sex' AS characteristic,
    COALESCE(sex, 'unknown') AS level,
    2 AS section_order,
    3 AS row_order
  FROM cohorts.members
),
members_with_row_order_2 AS (
  SELECT
    cohort,
    person_id,
    'Size' AS section,
    'Entries' AS characteristic,
    CAST(NULL AS TEXT) AS level,
    1 AS section_order,
    1 AS row_order
  FROM cohorts.members
),
members_with_row_order_3 AS (
  SELECT
    cohort,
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
    2 AS row_order
  FROM cohorts.members
)
SELECT
  cohort,
  section,
  characteristic,
  level,
  section_order,
  row_order,
  COUNT(*) AS entries,
  COUNT(DISTINCT person_id) AS persons
FROM members_with_row_order
GROUP BY 1, 2, 3, 4, 5, 6
UNION ALL
SELECT
  cohort,
  section,
  characteristic,
  level,
  section_order,
  row_order,
  COUNT(*) AS entries,
  COUNT(DISTINCT person_id) AS persons
FROM members_with_row_order_2
GROUP BY 1, 2, 3, 4, 5, 6
UNION ALL
SELECT
  cohort,
  section,
  characteristic,
  level,
  section_order,
  row_order,
  COUNT(*) AS entries,
  COUNT(DISTINCT person_id) AS persons
FROM members_with_row_order_3
GROUP BY 1, 2, 3, 4, 5, 6
