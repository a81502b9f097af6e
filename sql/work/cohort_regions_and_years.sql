-- work.cohort_regions_and_years: view, version 1, compiled from models/cohorts/table1.py
-- Each entry in the rows on regions and years of entry, where the source has them.
-- Reads: cohorts.members, store.persons, store.source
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
  members.cohort,
  members.entry_key,
  members.person_id,
  'Demographics' AS section,
  'Region' AS characteristic,
  COALESCE(persons.region, 'unknown') AS level,
  2 AS section_order,
  4 AS row_order,
  TRUE AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM cohorts.members
INNER JOIN store.persons ON members.person_key = persons.person_key
WHERE
  (
    SELECT COUNT(region) AS "Count(region)"
    FROM store.persons
  ) > 0
UNION ALL
SELECT
  cohort,
  entry_key,
  person_id,
  'Demographics' AS section,
  'Year of entry' AS characteristic,
  CAST(EXTRACT(year FROM index_date) AS TEXT) AS level,
  2 AS section_order,
  5 AS row_order,
  TRUE AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM cohorts.members
WHERE
  (
    SELECT MAX(calendar) AS "Max(calendar)"
    FROM store.source
  ) = 'shared'
