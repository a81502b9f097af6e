-- work.cohort_comorbidity: view, version 1, compiled from models/cohorts/table1.py
-- Each entry in the rows on covariates, and on each index's scores and conditions.
-- Reads: cohorts.covariates, indices.conditions, work.cohort_score_groups
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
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
  'Covariates' AS section,
  covariate AS characteristic,
  'yes' AS level,
  3 AS section_order,
  1 AS row_order,
  present AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM cohorts.covariates
UNION ALL
SELECT
  cohort,
  entry_key,
  person_id,
  index_name AS section,
  'Score' AS characteristic,
  CAST(NULL AS TEXT) AS level,
  4 AS section_order,
  1 AS row_order,
  TRUE AS counts,
  score AS value
FROM work.cohort_score_groups
WHERE score IS NOT NULL
UNION ALL
SELECT
  cohort,
  entry_key,
  person_id,
  index_name AS section,
  'Score group' AS characteristic,
  score_group AS level,
  4 AS section_order,
  2 AS row_order,
  TRUE AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM work.cohort_score_groups
UNION ALL
SELECT
  cohort,
  entry_key,
  person_id,
  index_name AS section,
  'Condition' AS characteristic,
  title AS level,
  4 AS section_order,
  3 AS row_order,
  TRUE AS counts,
  CAST(NULL AS DOUBLE) AS value
FROM indices.conditions
