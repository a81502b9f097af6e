-- cohorts.table1: table, version 2, compiled from models/cohorts/table1.py
-- Each cohort at entry. A category or condition that no entry has is not listed.
-- Reads: indices.settings, work.cohort_comorbidity, work.cohort_demographics, work.cohort_measures, work.cohort_regions_and_years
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

WITH counted AS (
  SELECT *
  FROM work.cohort_comorbidity
  UNION ALL
  SELECT *
  FROM work.cohort_demographics
  UNION ALL
  SELECT *
  FROM work.cohort_regions_and_years
),
counted_combined AS (
  SELECT
    cohort,
    section,
    characteristic,
    level,
    section_order,
    row_order,
    entries,
    persons,
    CAST(NULL AS DOUBLE) AS mean,
    CAST(NULL AS DOUBLE) AS sd,
    CAST(NULL AS DOUBLE) AS q1,
    CAST(NULL AS DOUBLE) AS median,
    CAST(NULL AS DOUBLE) AS q3
  FROM counted
  UNION ALL
  SELECT *
  FROM work.cohort_measures
),
counted_with_description AS (
  SELECT
    counted_combined.cohort,
    counted_combined.characteristic,
    counted_combined.level,
    counted_combined.section_order,
    counted_combined.row_order,
    counted_combined.entries,
    counted_combined.persons,
    counted_combined.mean,
    counted_combined.sd,
    counted_combined.q1,
    counted_combined.median,
    counted_combined.q3,
    COALESCE(settings.index_title, counted_combined.section) AS section,
    CASE WHEN counted_combined.characteristic = 'Score' THEN settings.description END AS description
  FROM counted_combined
  LEFT OUTER JOIN indices.settings
    ON counted_combined.cohort = settings.cohort
    AND counted_combined.section = settings.index_name
    AND counted_combined.section_order = 4
),
counted_with_percent AS (
  SELECT
    cohort,
    ROW_NUMBER() OVER (
      PARTITION BY cohort
      ORDER BY section_order ASC, section ASC, row_order ASC, characteristic ASC, level ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 + 1 AS "position",
    section,
    characteristic,
    level,
    entries,
    persons,
    MAX(entries) OVER (PARTITION BY cohort ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS cohort_entries,
    CASE
      WHEN mean IS NULL THEN entries * 100 / MAX(entries) OVER (PARTITION BY cohort ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    END AS percent,
    mean,
    sd,
    q1,
    median,
    q3,
    description AS definition
  FROM counted_with_description
)
SELECT *
FROM counted_with_percent
ORDER BY counted_with_percent.cohort ASC, counted_with_percent."position" ASC
