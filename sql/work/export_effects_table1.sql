-- work.export_effects_table1: view, version 1, compiled from models/effects/table1.py
-- Table 1 under the names that the rules of cohorts.table1_strata know.
-- Reads: work.effect_table1
--   effect [TEXT] The comparison's name in the study file.
--   arm [TEXT] exposed or comparator.
--   position [BIGINT] The row's place in the cohort's table, from 1.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.
--   stratum_entries [BIGINT] All entries of the arm.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   percent [DOUBLE] entries as a percentage of stratum_entries; null for a measure.
--   mean [DOUBLE] Mean of the measure over the entries.
--   sd [DOUBLE] Its sample standard deviation.
--   q1 [DOUBLE] Its first quartile.
--   median [DOUBLE] Its median.
--   q3 [DOUBLE] Its third quartile.
--   standardised_difference [DOUBLE] The arm's mean or share less the other's, over their pooled standard deviation.
--   unusual [BIGINT] Persons whose score is not the median.
--   stratum_persons [BIGINT] Persons in the arm.
--   whole [BIGINT] The arm's entries, where the row counts a part of them.
--   divided_by [TEXT] What divides the arm into this row and its like; null if they do not add up.
--   rest [BIGINT] In the other arm, the fewer of those in the row's category and those not in it.
--   cohort [TEXT] The comparison.
--   variable [TEXT] The comparison.
--   stratum [TEXT] The arm.

SELECT
  effect,
  arm,
  "position",
  entries,
  persons,
  stratum_entries,
  section,
  characteristic,
  level,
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
  rest,
  effect AS cohort,
  effect AS variable,
  arm AS stratum
FROM work.effect_table1
