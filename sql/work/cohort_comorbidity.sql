-- work.cohort_comorbidity: view, version 1, compiled from models/cohorts/table1.py
-- The rows of Table 1 that count covariates, and each index's score groups and conditions.
-- Reads: cohorts.covariates, indices.conditions, indices.scores
--   cohort [TEXT] The cohort's name in the study file.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   section_order [INT] The section's place in the table.
--   row_order [INT] The characteristic's place in its section.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.

WITH scores_with_row_order AS (
  SELECT
    cohort,
    person_id,
    index_name AS section,
    'Score group' AS characteristic,
    CASE
      WHEN score <= 0 THEN '0 or less'
      WHEN score <= 2 THEN '1-2'
      WHEN score <= 4 THEN '3-4'
      WHEN score > 4 THEN '5+'
      ELSE 'unknown'
    END AS level,
    4 AS section_order,
    2 AS row_order
  FROM indices.scores
)
SELECT
  cohort,
  index_name AS section,
  'Condition' AS characteristic,
  title AS level,
  4 AS section_order,
  3 AS row_order,
  COUNT(*) AS entries,
  COUNT(DISTINCT person_id) AS persons
FROM indices.conditions
GROUP BY 1, 2, 3, 4, 5, 6
UNION ALL
SELECT
  cohort,
  'Covariates' AS section,
  covariate AS characteristic,
  'yes' AS level,
  3 AS section_order,
  1 AS row_order,
  COUNT(*) FILTER(WHERE present) AS entries,
  COUNT(DISTINCT person_id) FILTER(WHERE present) AS persons
FROM cohorts.covariates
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
FROM scores_with_row_order
GROUP BY 1, 2, 3, 4, 5, 6
