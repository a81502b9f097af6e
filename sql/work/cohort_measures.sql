-- work.cohort_measures: view, version 2, compiled from models/cohorts/table1.py
-- The rows of Table 1 that summarise a number.
-- Reads: cohorts.members, indices.scores
--   cohort [TEXT] The cohort's name in the study file.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   section_order [INT] The section's place in the table.
--   row_order [INT] The characteristic's place in its section.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.
--   mean [DOUBLE] Mean of the measure over the entries.
--   sd [DOUBLE] Its sample standard deviation.
--   q1 [DOUBLE] Its first quartile.
--   median [DOUBLE] Its median.
--   q3 [DOUBLE] Its third quartile.

WITH members_combined AS (
  SELECT
    cohort,
    'Demographics' AS section,
    'Age' AS characteristic,
    CAST(NULL AS TEXT) AS level,
    2 AS section_order,
    1 AS row_order,
    person_id,
    CAST(age AS DOUBLE) AS value
  FROM cohorts.members
  WHERE age IS NOT NULL
  UNION ALL
  SELECT
    cohort,
    index_name AS section,
    'Score' AS characteristic,
    CAST(NULL AS TEXT) AS level,
    4 AS section_order,
    1 AS row_order,
    person_id,
    score AS value
  FROM indices.scores
  WHERE score IS NOT NULL
)
SELECT
  cohort,
  section,
  characteristic,
  level,
  section_order,
  row_order,
  COUNT(*) AS entries,
  COUNT(DISTINCT person_id) AS persons,
  CAST(ROUND(AVG(value), 6) AS DOUBLE) AS mean,
  CAST(ROUND(STDDEV_SAMP(value), 6) AS DOUBLE) AS sd,
  QUANTILE_CONT(value, 0.25) AS q1,
  QUANTILE_CONT(value, 0.5) AS median,
  QUANTILE_CONT(value, 0.75) AS q3
FROM members_combined
GROUP BY 1, 2, 3, 4, 5, 6
