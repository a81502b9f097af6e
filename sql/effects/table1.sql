-- effects.table1: view, version 1, compiled from models/effects/table1.py
-- Each arm at entry, before any weighting or matching on the propensity score.
-- Reads: work.effect_table1
--   effect [TEXT] The comparison's name in the study file.
--   arm [TEXT] exposed or comparator.
--   position [BIGINT] The row's place in the cohort's table, from 1.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.
--   stratum_entries [BIGINT] All entries of the arm.
--   percent [DOUBLE] entries as a percentage of stratum_entries; null for a measure.
--   mean [DOUBLE] Mean of the measure over the entries.
--   sd [DOUBLE] Its sample standard deviation.
--   q1 [DOUBLE] Its first quartile.
--   median [DOUBLE] Its median.
--   q3 [DOUBLE] Its third quartile.
--   standardised_difference [DOUBLE] The arm's mean or share less the other's, over their pooled standard deviation.

SELECT
  effect,
  arm,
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
  standardised_difference
FROM work.effect_table1
