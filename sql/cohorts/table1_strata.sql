-- cohorts.table1_strata: table, version 1, compiled from models/cohorts/table1.py
-- Table 1 within each stratum, with standardised differences from the rest of the cohort.
-- Reads: work.cohort_strata_and_rest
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

WITH differences AS (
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
    share,
    rest_share,
    rest_mean,
    others,
    CASE WHEN is_measure THEN mean - rest_mean ELSE share - rest_share END AS apart,
    CASE
      WHEN is_measure THEN (
        POWER(sd, 2)
      ) + (
        (
          all_entries - 1
        ) * (
          POWER(all_sd, 2)
        ) - (entries - 1) * (POWER(sd, 2)) - entries * others / all_entries * (POWER((mean - rest_mean), 2))
      ) / NULLIF(others - 1, 0)
      ELSE share * (1 - share) + rest_share * (1 - rest_share)
    END AS variance
  FROM work.cohort_strata_and_rest
)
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
  CASE WHEN is_measure THEN NULL ELSE share * 100 END AS percent,
  mean,
  sd,
  q1,
  median,
  q3,
  CAST(ROUND(
    CASE
      WHEN variance > CASE WHEN is_measure THEN (
        POWER(all_sd, 2)
      ) * 0.0001 ELSE 0 END THEN apart / SQRT(ABS(variance) / 2)
    END,
    6
  ) AS DOUBLE) AS standardised_difference
FROM differences
ORDER BY differences.cohort ASC, differences.variable ASC, differences.stratum ASC, differences."position" ASC
