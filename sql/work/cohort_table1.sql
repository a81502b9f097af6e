-- work.cohort_table1: table, version 3, compiled from models/cohorts/table1.py
-- The rows of Table 1, with an index's name as its section.
-- Reads: indices.settings, work.cohort_facts, work.cohort_repeated_entries
--   cohort [TEXT] The cohort's name in the study file.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   section_order [INT] The section's place in the table.
--   row_order [INT] The characteristic's place in its section.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.
--   mean [DOUBLE] Mean of the measure over the entries.
--   sd [DOUBLE] Its sample standard deviation.
--   q1 [DOUBLE] Its first quartile.
--   median [DOUBLE] Its median.
--   q3 [DOUBLE] Its third quartile.
--   title [TEXT] The section as it is shown.
--   definition [TEXT] On an index's Score row: its look-back, weights, and what it counts and leaves out.
--   position [BIGINT] The row's place in the cohort's table, from 1.
--   cohort_entries [BIGINT] All entries of the cohort.

WITH cohort_facts_with_repeater AS (
  SELECT
    cohort,
    section,
    characteristic,
    level,
    section_order,
    row_order,
    counts,
    value,
    CASE
      WHEN counts AND entry_key IN (
        SELECT *
        FROM work.cohort_repeated_entries
      ) THEN person_id
    END AS repeater
  FROM work.cohort_facts
),
summaries AS (
  SELECT
    cohort,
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
  GROUP BY 1, 2, 3, 4, 5, 6
),
summaries_with_definition AS (
  SELECT
    summaries.cohort,
    summaries.section,
    summaries.characteristic,
    summaries.level,
    summaries.section_order,
    summaries.row_order,
    summaries.entries,
    summaries.persons,
    summaries.mean,
    summaries.sd,
    summaries.q1,
    summaries.median,
    summaries.q3,
    COALESCE(settings.index_title, summaries.section) AS title,
    CASE WHEN summaries.characteristic = 'Score' THEN settings.description END AS definition
  FROM summaries
  LEFT OUTER JOIN indices.settings
    ON summaries.cohort = settings.cohort
    AND summaries.section = settings.index_name
    AND summaries.section_order = 4
)
SELECT
  cohort,
  section,
  characteristic,
  level,
  section_order,
  row_order,
  entries,
  persons,
  mean,
  sd,
  q1,
  median,
  q3,
  title,
  definition,
  ROW_NUMBER() OVER (
    PARTITION BY cohort
    ORDER BY section_order ASC, title ASC, section ASC, row_order ASC, characteristic ASC, CASE level
      WHEN 'low' THEN 0
      WHEN 'intermediate' THEN 1
      WHEN 'high' THEN 2
      WHEN 'unknown' THEN 3
      ELSE 0
    END ASC, level ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 + 1 AS "position",
  MAX(entries) OVER (PARTITION BY cohort ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS cohort_entries
FROM summaries_with_definition
