-- work.pair_persons: view, version 2, compiled from models/phenotypes/pairs.py
-- What the persons of the cohort are stratified by.
-- Reads: phenotypes.cohort, settings.pairs, store.stays, work.comparison_persons
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   band [BIGINT] The number of the person's age band; -1 where unknown.
--   stays [BIGINT] The person's stays in the feature and target periods.

WITH stay_counts AS (
  SELECT stays.person_key, COUNT(*) AS stays
  FROM store.stays
  INNER JOIN phenotypes.cohort ON stays.person_key = cohort.person_key
  WHERE COALESCE(stays.end_date >= cohort.feature_start AND stays.end_date < cohort.target_end, TRUE)
  GROUP BY 1
)
SELECT
  comparison_persons.person_key,
  CASE WHEN comparison_persons.sex = 'F' THEN 0 WHEN comparison_persons.sex = 'M' THEN 1 ELSE 2 END AS sex,
  COALESCE(CAST(FLOOR(comparison_persons.age / pairs.pair_age_band) AS BIGINT), -1) AS band,
  COALESCE(stay_counts.stays, 0) AS stays
FROM work.comparison_persons
LEFT OUTER JOIN stay_counts ON comparison_persons.person_key = stay_counts.person_key
CROSS JOIN settings.pairs
