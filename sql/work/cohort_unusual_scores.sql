-- work.cohort_unusual_scores: view, version 1, compiled from models/cohorts/exports.py
-- How many persons differ from each median score of Table 1.
-- Reads: cohorts.table1, indices.scores, indices.settings
--   cohort [TEXT] The cohort's name in the study file.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   median [DOUBLE] Its median.
--   unusual [BIGINT] Persons whose score is not the median. A mean of 0.02 among 100 would say that two have a point.

SELECT
  t7.cohort,
  t7.section,
  t7.median,
  COUNT(DISTINCT t7.person_id) AS unusual
FROM (
  SELECT
    scores.cohort,
    scores.entry_key,
    scores.person_id,
    scores.index_date,
    scores.index_name,
    scores.score,
    settings.index_title,
    settings.weights,
    settings.hierarchy,
    settings.age_points,
    settings.description,
    t6.cohort AS cohort_right,
    t6.section,
    t6.median
  FROM indices.scores AS scores
  INNER JOIN indices.settings AS settings
    ON scores.cohort = settings.cohort AND scores.index_name = settings.index_name
  INNER JOIN (
    SELECT DISTINCT
      table1.cohort,
      table1.section,
      table1.median
    FROM cohorts.table1 AS table1
  ) AS t6
    ON scores.cohort = t6.cohort
    AND settings.index_title = t6.section
    AND scores.score <> t6.median
) AS t7
GROUP BY
  1,
  2,
  3
