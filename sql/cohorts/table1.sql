-- cohorts.table1: table, version 1, compiled from models/cohorts/table1.py
-- Each cohort at entry. A category or condition that no entry has is not listed.
-- Reads: indices.settings, work.cohort_levels, work.cohort_measures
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
  *
FROM (
  SELECT
    t7.cohort,
    (
      ROW_NUMBER() OVER (
        PARTITION BY t7.cohort
        ORDER BY t7.section_order ASC, t7.section ASC, t7.row_order ASC, t7.characteristic ASC, t7.level ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1
    ) + 1 AS "position",
    t7.section,
    t7.characteristic,
    t7.level,
    t7.entries,
    t7.persons,
    MAX(t7.entries) OVER (
      PARTITION BY t7.cohort
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS cohort_entries,
    CASE
      WHEN t7.mean IS NULL
      THEN (
        t7.entries * 100
      ) / MAX(t7.entries) OVER (
        PARTITION BY t7.cohort
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      )
      ELSE NULL
    END AS percent,
    t7.mean,
    t7.sd,
    t7.q1,
    t7.median,
    t7.q3,
    t7.description AS definition
  FROM (
    SELECT
      t6.cohort,
      t6.characteristic,
      t6.level,
      t6.section_order,
      t6.row_order,
      t6.entries,
      t6.persons,
      t6.mean,
      t6.sd,
      t6.q1,
      t6.median,
      t6.q3,
      COALESCE(settings.index_title, t6.section) AS section,
      CASE WHEN t6.characteristic = 'Score' THEN settings.description ELSE NULL END AS description
    FROM (
      SELECT
        *
      FROM (
        SELECT
          cohort_levels.cohort,
          cohort_levels.section,
          cohort_levels.characteristic,
          cohort_levels.level,
          cohort_levels.section_order,
          cohort_levels.row_order,
          cohort_levels.entries,
          cohort_levels.persons,
          CAST(NULL AS DOUBLE) AS mean,
          CAST(NULL AS DOUBLE) AS sd,
          CAST(NULL AS DOUBLE) AS q1,
          CAST(NULL AS DOUBLE) AS median,
          CAST(NULL AS DOUBLE) AS q3
        FROM work.cohort_levels AS cohort_levels
      ) AS t4
      UNION ALL
      SELECT
        *
      FROM work.cohort_measures AS cohort_measures
    ) AS t6
    LEFT OUTER JOIN indices.settings AS settings
      ON t6.cohort = settings.cohort
      AND t6.section = settings.index_name
      AND t6.section_order = 4
  ) AS t7
) AS t8
ORDER BY
  t8.cohort ASC,
  t8."position" ASC
