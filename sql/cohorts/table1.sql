-- cohorts.table1: table, version 2, compiled from models/cohorts/table1.py
-- Each cohort at entry. A category or condition that no entry has is not listed.
-- Reads: work.cohort_table1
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

SELECT
  cohort,
  "position",
  title AS section,
  characteristic,
  level,
  entries,
  persons,
  cohort_entries,
  CASE WHEN mean IS NULL THEN entries * 100 / cohort_entries END AS percent,
  mean,
  sd,
  q1,
  median,
  q3,
  definition
FROM work.cohort_table1
ORDER BY cohort_table1.cohort ASC, cohort_table1."position" ASC
