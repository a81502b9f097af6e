-- work.export_cohorts_table1: view, version 1, compiled from models/cohorts/exports.py
-- Table 1, with the persons behind it and the rows that add up.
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
--   whole [BIGINT] The cohort's entries, where the row counts a part of them.
--   divided_by [TEXT] What divides the cohort into this row and its like; null if they do not add up.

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
  COALESCE(
    cohort_unusual_scores.unusual,
    CASE WHEN table1.mean IS NOT NULL AND table1.definition IS NOT NULL THEN 0 ELSE table1.persons END
  ) AS unusual,
  MAX(table1.persons) OVER (
    PARTITION BY table1.cohort
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS cohort_persons,
  CASE WHEN table1.level IS NULL THEN NULL ELSE table1.cohort_entries END AS whole,
  CASE
    WHEN table1.level IS NULL
    OR table1.section = 'Covariates'
    OR table1.characteristic = 'Condition' THEN NULL
    ELSE table1.section || table1.characteristic
  END AS divided_by
FROM cohorts.table1
LEFT OUTER JOIN work.cohort_unusual_scores
  ON table1.cohort = cohort_unusual_scores.cohort
  AND table1.section = cohort_unusual_scores.section
  AND table1.median = cohort_unusual_scores.median
