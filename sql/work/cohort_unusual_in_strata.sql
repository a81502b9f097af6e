-- work.cohort_unusual_in_strata: view, version 1, compiled from models/cohorts/exports.py
-- How many persons of each stratum differ from its median scores.
-- Reads: cohorts.strata, cohorts.table1_strata, indices.scores, indices.settings
--   cohort [TEXT] The cohort's name in the study file.
--   stratum [TEXT] The variable and its level, such as sex F or age 65-74.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   median [DOUBLE] Its median.
--   unusual [BIGINT] Persons whose score is not the median. A mean of 0.02 among 100 would say that two have a point.

WITH table1_strata_distinct AS (
  SELECT DISTINCT cohort, stratum, section, median
  FROM cohorts.table1_strata
)
SELECT
  scores.cohort,
  strata.stratum,
  table1_strata_distinct.section,
  table1_strata_distinct.median,
  COUNT(DISTINCT scores.person_id) AS unusual
FROM indices.scores
INNER JOIN indices.settings ON scores.cohort = settings.cohort AND scores.index_name = settings.index_name
INNER JOIN cohorts.strata ON scores.cohort = strata.cohort AND scores.entry_key = strata.entry_key
INNER JOIN table1_strata_distinct
  ON scores.cohort = table1_strata_distinct.cohort
  AND strata.stratum = table1_strata_distinct.stratum
  AND settings.index_title = table1_strata_distinct.section
  AND scores.score <> table1_strata_distinct.median
GROUP BY 1, 2, 3, 4
