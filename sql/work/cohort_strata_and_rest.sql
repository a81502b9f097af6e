-- work.cohort_strata_and_rest: view, version 1, compiled from models/cohorts/table1.py
-- The same rows, beside the rest of the cohort.
-- Reads: work.cohort_strata_rows
--   cohort [TEXT] The cohort's name in the study file.
--   variable [TEXT] What the stratum is formed by.
--   stratum [TEXT] The variable and its level, such as sex F or age 65-74.
--   stratum_entries [BIGINT] All entries of the stratum.
--   position [BIGINT] The row's place in the cohort's table, from 1.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   cohort_entries [BIGINT] All entries of the cohort.
--   mean [DOUBLE] Mean of the measure over the entries.
--   sd [DOUBLE] Its sample standard deviation.
--   q1 [DOUBLE] Its first quartile.
--   median [DOUBLE] Its median.
--   q3 [DOUBLE] Its third quartile.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.
--   is_measure [BOOLEAN] Whether the row summarises a number.
--   all_entries [BIGINT] entries, in the whole cohort.
--   all_mean [DOUBLE] mean, in the whole cohort.
--   all_sd [DOUBLE] sd, in the whole cohort.
--   share [DOUBLE] entries over stratum_entries.
--   rest_share [DOUBLE] The same in the rest of the cohort.
--   rest_mean [DOUBLE] mean, in the rest of the cohort.
--   others [BIGINT] entries, in the rest of the cohort.

SELECT
  cohort,
  variable,
  stratum,
  stratum_entries,
  "position",
  characteristic,
  level,
  cohort_entries,
  mean,
  sd,
  q1,
  median,
  q3,
  section,
  entries,
  persons,
  is_measure,
  all_entries,
  all_mean,
  all_sd,
  entries / stratum_entries AS share,
  (all_entries - entries) / NULLIF(cohort_entries - stratum_entries, 0) AS rest_share,
  (all_entries * all_mean - entries * mean) / NULLIF(all_entries - entries, 0) AS rest_mean,
  NULLIF(all_entries - entries, 0) AS others
FROM work.cohort_strata_rows
