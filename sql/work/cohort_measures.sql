-- work.cohort_measures: view, version 1, compiled from models/cohorts/table1.py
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

SELECT
  t4.cohort,
  t4.section,
  t4.characteristic,
  t4.level,
  t4.section_order,
  t4.row_order,
  COUNT(*) AS entries,
  COUNT(DISTINCT t4.person_id) AS persons,
  CAST(ROUND(AVG(t4.value), 6) AS DOUBLE) AS mean,
  CAST(ROUND(STDDEV_SAMP(t4.value), 6) AS DOUBLE) AS sd,
  QUANTILE_CONT(t4.value, 0.25) AS q1,
  QUANTILE_CONT(t4.value, 0.5) AS median,
  QUANTILE_CONT(t4.value, 0.75) AS q3
FROM (
  SELECT
    *
  FROM (
    SELECT
      members.cohort,
      'Demographics' AS section,
      'Age' AS characteristic,
      CAST(NULL AS TEXT) AS level,
      2 AS section_order,
      1 AS row_order,
      members.person_id,
      CAST(members.age AS DOUBLE) AS value
    FROM cohorts.members AS members
    WHERE
      members.age IS NOT NULL
  ) AS t2
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      scores.cohort,
      scores.index_name AS section,
      'Score' AS characteristic,
      CAST(NULL AS TEXT) AS level,
      4 AS section_order,
      1 AS row_order,
      scores.person_id,
      scores.score AS value
    FROM indices.scores AS scores
    WHERE
      scores.score IS NOT NULL
  ) AS t3
) AS t4
GROUP BY
  1,
  2,
  3,
  4,
  5,
  6
