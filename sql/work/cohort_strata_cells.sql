-- work.cohort_strata_cells: view, version 1, compiled from models/cohorts/exports.py
-- Table 1 by stratum, with the persons behind it and the rows that add up.
-- Reads: cohorts.table1_strata, work.cohort_unusual_in_strata
--   cohort [TEXT] The cohort's name in the study file.
--   variable [TEXT] What the stratum is formed by.
--   stratum [TEXT] The variable and its level, such as sex F or age 65-74.
--   position [BIGINT] The row's place in the cohort's table, from 1.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.
--   stratum_entries [BIGINT] All entries of the stratum.
--   percent [DOUBLE] entries as a percentage of stratum_entries; null for a measure.
--   mean [DOUBLE] Mean of the measure over the entries.
--   sd [DOUBLE] Its sample standard deviation.
--   q1 [DOUBLE] Its first quartile.
--   median [DOUBLE] Its median.
--   q3 [DOUBLE] Its third quartile.
--   standardised_difference [DOUBLE] The stratum's mean or share less that of the rest of the cohort, over the root of the mean of their variances. Null where there is no rest, or neither varies.
--   unusual [BIGINT] Persons whose score is not the median. A mean of 0.02 among 100 would say that two have a point.
--   stratum_persons [BIGINT] Persons in the stratum.
--   whole [BIGINT] The cohort's entries, where the row counts a part of them.
--   divided_by [TEXT] What divides the cohort into this row and its like; null if they do not add up.
--   without [BIGINT] The stratum's entries that are not in the row's category.

SELECT
  table1_strata.cohort,
  table1_strata.variable,
  table1_strata.stratum,
  table1_strata."position",
  table1_strata.section,
  table1_strata.characteristic,
  table1_strata.level,
  table1_strata.entries,
  table1_strata.persons,
  table1_strata.stratum_entries,
  table1_strata.percent,
  table1_strata.mean,
  table1_strata.sd,
  table1_strata.q1,
  table1_strata.median,
  table1_strata.q3,
  table1_strata.standardised_difference,
  COALESCE(
    cohort_unusual_in_strata.unusual,
    CASE
      WHEN table1_strata.mean IS NOT NULL AND table1_strata.characteristic = 'Score' THEN 0
      ELSE table1_strata.persons
    END
  ) AS unusual,
  MAX(table1_strata.persons) OVER (
    PARTITION BY table1_strata.cohort, table1_strata.stratum
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS stratum_persons,
  CASE WHEN table1_strata.level IS NULL THEN NULL ELSE table1_strata.stratum_entries END AS whole,
  CASE
    WHEN table1_strata.level IS NULL
    OR table1_strata.section = 'Covariates'
    OR table1_strata.characteristic = 'Condition' THEN NULL
    ELSE table1_strata.section || table1_strata.characteristic
  END AS divided_by,
  CASE
    WHEN table1_strata.level IS NULL THEN table1_strata.entries
    ELSE table1_strata.stratum_entries - table1_strata.entries
  END AS without
FROM cohorts.table1_strata
LEFT OUTER JOIN work.cohort_unusual_in_strata
  ON table1_strata.cohort = cohort_unusual_in_strata.cohort
  AND table1_strata.stratum = cohort_unusual_in_strata.stratum
  AND table1_strata.section = cohort_unusual_in_strata.section
  AND table1_strata.median = cohort_unusual_in_strata.median
