-- work.cohort_regions_and_years: view, version 1, compiled from models/cohorts/table1.py
-- The rows of Table 1 that count regions and years of entry, where the source has them.
-- Reads: cohorts.members, store.persons, store.source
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
    members.cohort,
    members.person_id,
    'Demographics' AS section,
    'Region' AS characteristic,
    COALESCE(persons.region, 'unknown') AS level,
    2 AS section_order,
    4 AS row_order
  FROM cohorts.members
  INNER JOIN store.persons ON members.person_key = persons.person_key
  WHERE
    (
      SELECT COUNT(region) AS "Count(region)"
      FROM store.persons
    ) > 0
),
members_with_row_order_2 AS (
  SELECT
    cohort,
    person_id,
    'Demographics' AS section,
    'Year of entry' AS characteristic,
    CAST(EXTRACT(year FROM index_date) AS TEXT) AS level,
    2 AS section_order,
    5 AS row_order
  FROM cohorts.members
  WHERE
    (
      SELECT MAX(calendar) AS "Max(calendar)"
      FROM store.source
    ) = 'shared'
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
