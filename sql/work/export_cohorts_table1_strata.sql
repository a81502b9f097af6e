-- work.export_cohorts_table1_strata: view, version 1, compiled from models/cohorts/exports.py
-- The same, with the persons of the rest, on whom a standardised difference also depends.
-- Reads: work.cohort_strata_cells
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
--   rest [BIGINT] In the other strata, the fewer of those in the row's category and those not in it.

SELECT
  cohort,
  variable,
  stratum,
  "position",
  section,
  characteristic,
  level,
  entries,
  persons,
  stratum_entries,
  percent,
  mean,
  sd,
  q1,
  median,
  q3,
  standardised_difference,
  unusual,
  stratum_persons,
  whole,
  divided_by,
  without,
  LEAST(
    SUM(unusual) OVER (
      PARTITION BY cohort, variable, "position"
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - unusual,
    SUM(without) OVER (
      PARTITION BY cohort, variable, "position"
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - without
  ) AS rest
FROM work.cohort_strata_cells
