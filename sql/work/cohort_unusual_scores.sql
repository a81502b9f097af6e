-- work.cohort_unusual_scores: view, version 1, compiled from models/cohorts/exports.py
-- How many persons differ from each median score of Table 1.
-- Reads: cohorts.table1, indices.scores, indices.settings
--   cohort [TEXT] The cohort's name in the study file.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   median [DOUBLE] Its median.
--   unusual [BIGINT] Persons whose score is not the median. A mean of 0.02 among 100 would say that two have a point.

WITH table1_distinct AS (
  SELECT DISTINCT cohort, section, median
  FROM cohorts.table1
)
SELECT
  scores.cohort,
  table1_distinct.section,
  table1_distinct.median,
  COUNT(DISTINCT scores.person_id) AS unusual
FROM indices.scores
INNER JOIN indices.settings ON scores.cohort = settings.cohort AND scores.index_name = settings.index_name
INNER JOIN table1_distinct
  ON scores.cohort = table1_distinct.cohort
  AND settings.index_title = table1_distinct.section
  AND scores.score <> table1_distinct.median
GROUP BY 1, 2, 3
