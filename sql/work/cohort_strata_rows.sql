-- work.cohort_strata_rows: view, version 2, compiled from models/cohorts/table1.py
-- Each row of Table 1 in each stratum, beside the whole cohort's.
-- Reads: cohorts.strata, work.cohort_facts, work.cohort_repeated_entries, work.cohort_table1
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

WITH strata_by_stratum AS (
  SELECT cohort, variable, stratum, COUNT(*) AS stratum_entries
  FROM cohorts.strata
  GROUP BY 1, 2, 3
),
cohort_facts_with_repeater AS (
  SELECT
    cohort_facts.cohort,
    cohort_facts.section,
    cohort_facts.characteristic,
    cohort_facts.level,
    cohort_facts.section_order,
    cohort_facts.row_order,
    cohort_facts.counts,
    cohort_facts.value,
    strata.stratum,
    CASE
      WHEN cohort_facts.counts
      AND cohort_facts.entry_key IN (
        SELECT *
        FROM work.cohort_repeated_entries
      ) THEN cohort_facts.person_id
    END AS repeater
  FROM work.cohort_facts
  INNER JOIN cohorts.strata
    ON cohort_facts.cohort = strata.cohort AND cohort_facts.entry_key = strata.entry_key
),
cohort_facts_by_row_order AS (
  SELECT
    cohort,
    stratum,
    section,
    characteristic,
    level,
    section_order,
    row_order,
    COUNT(*) FILTER(WHERE counts) AS entries,
    COUNT(*) FILTER(WHERE counts) - COUNT(repeater) + COUNT(DISTINCT repeater) AS persons,
    CAST(ROUND(AVG(value), 6) AS DOUBLE) AS mean,
    CAST(ROUND(STDDEV_SAMP(value), 6) AS DOUBLE) AS sd,
    QUANTILE_CONT(value, 0.25) AS q1,
    QUANTILE_CONT(value, 0.5) AS median,
    QUANTILE_CONT(value, 0.75) AS q3
  FROM cohort_facts_with_repeater
  GROUP BY 1, 2, 3, 4, 5, 6, 7
)
SELECT
  strata_by_stratum.cohort,
  strata_by_stratum.variable,
  strata_by_stratum.stratum,
  strata_by_stratum.stratum_entries,
  cohort_table1."position",
  cohort_table1.characteristic,
  cohort_table1.level,
  cohort_table1.cohort_entries,
  cohort_facts_by_row_order.mean,
  cohort_facts_by_row_order.sd,
  cohort_facts_by_row_order.q1,
  cohort_facts_by_row_order.median,
  cohort_facts_by_row_order.q3,
  cohort_table1.title AS section,
  COALESCE(cohort_facts_by_row_order.entries, 0) AS entries,
  COALESCE(cohort_facts_by_row_order.persons, 0) AS persons,
  cohort_table1.mean IS NOT NULL AS is_measure,
  cohort_table1.entries AS all_entries,
  cohort_table1.mean AS all_mean,
  cohort_table1.sd AS all_sd
FROM work.cohort_table1
INNER JOIN strata_by_stratum ON cohort_table1.cohort = strata_by_stratum.cohort
LEFT OUTER JOIN cohort_facts_by_row_order
  ON strata_by_stratum.stratum = cohort_facts_by_row_order.stratum
  AND cohort_table1.cohort IS NOT DISTINCT FROM cohort_facts_by_row_order.cohort
  AND cohort_table1.section IS NOT DISTINCT FROM cohort_facts_by_row_order.section
  AND cohort_table1.characteristic IS NOT DISTINCT FROM cohort_facts_by_row_order.characteristic
  AND cohort_table1.level IS NOT DISTINCT FROM cohort_facts_by_row_order.level
  AND cohort_table1.section_order IS NOT DISTINCT FROM cohort_facts_by_row_order.section_order
  AND cohort_table1.row_order IS NOT DISTINCT FROM cohort_facts_by_row_order.row_order
