-- work.export_cohorts_table1: view, version 1, compiled from models/cohorts/exports.py
-- Table 1, with whom each row counts.
-- Reads: cohorts.table1, work.cohort_unusual_scores
--   cohort [TEXT] The cohort's name in the study file.
--   position [BIGINT] The row's place in the cohort's table, from 1.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.
--   cohort_entries [BIGINT] All entries of the cohort.
--   percent [DOUBLE] entries as a percentage of cohort_entries; null for a measure.
--   mean [DOUBLE] Mean of the measure over the entries.
--   sd [DOUBLE] Its sample standard deviation.
--   q1 [DOUBLE] Its first quartile.
--   median [DOUBLE] Its median.
--   q3 [DOUBLE] Its third quartile.
--   definition [TEXT] On an index's Score row: its look-back, weights, and what it counts and leaves out.
--   unusual [BIGINT] Persons whose score is not the median. A mean of 0.02 among 100 would say that two have a point.
--   cohort_persons [BIGINT] Persons in the cohort.
--   who [TEXT] Whom the row counts, in the words of the strata.
--   divided_by [TEXT] What divides the cohort into this row and its like; null if they do not add up.
--   stated_level [TEXT] The level, unless it is unknown.

SELECT
  t4.cohort,
  t4."position",
  t4.section,
  t4.characteristic,
  t4.level,
  t4.entries,
  t4.persons,
  t4.cohort_entries,
  t4.percent,
  t4.mean,
  t4.sd,
  t4.q1,
  t4.median,
  t4.q3,
  t4.definition,
  COALESCE(t4.unusual, 0) AS unusual,
  MAX(t4.persons) OVER (
    PARTITION BY t4.cohort
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS cohort_persons,
  CASE
    WHEN t4.level IS NULL
    THEN 'all'
    WHEN t4.section = 'Demographics'
    THEN LOWER(LIST_EXTRACT(STR_SPLIT(t4.characteristic, ' '), 1)) || ' ' || t4.level
    ELSE t4.section || ' ' || t4.characteristic || ' ' || t4.level
  END AS who,
  CASE
    WHEN (
      t4.level IS NULL
    )
    OR (
      t4.section = 'Covariates'
    )
    OR (
      t4.characteristic = 'Condition'
    )
    THEN NULL
    ELSE t4.section || t4.characteristic
  END AS divided_by,
  NULLIF(t4.level, 'unknown') AS stated_level
FROM (
  SELECT
    table1.cohort,
    table1."position",
    table1.section,
    table1.characteristic,
    table1.level,
    table1.entries,
    table1.persons,
    table1.cohort_entries,
    table1.percent,
    table1.mean,
    table1.sd,
    table1.q1,
    table1.median,
    table1.q3,
    table1.definition,
    cohort_unusual_scores.unusual
  FROM cohorts.table1 AS table1
  LEFT OUTER JOIN work.cohort_unusual_scores AS cohort_unusual_scores
    ON table1.cohort = cohort_unusual_scores.cohort
    AND table1.section = cohort_unusual_scores.section
    AND table1.median = cohort_unusual_scores.median
) AS t4
