-- work.phenotype_baselines: view, version 1, compiled from models/phenotypes/persons.py
-- What each person's feature period holds.
-- Reads: store.stays, work.phenotype_entrants, work.phenotype_onsets, work.phenotype_stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   in_cohort [BOOLEAN] Whether the person also has a stay in the target period.
--   fold [INT] The person's fold in the cross-validation, from 0.
--   first_target_stay [DATE] Last day of the person's first stay in the target period.
--   first_day [DATE] The first day of the person's first stay in the feature period, if it is their first of all.
--   start [DATE] The first day of the target period; by the order of stays, the last day of the feature stays.
--   stays [INT] The person's stays in the feature period.
--   hospital_days [INT] The nights of those stays; null without dates.
--   categories [INT] Diagnosis categories that the person has in the feature period.

WITH first_stays AS (
  SELECT person_key, COALESCE(start_date, end_date) AS first_day
  FROM store.stays
  WHERE sequence = 1
),
diagnosed AS (
  SELECT person_key, COUNT(*) AS categories
  FROM work.phenotype_onsets
  WHERE in_features
  GROUP BY 1
),
feature_stays AS (
  SELECT
    person_key,
    COUNT(*) AS stays,
    SUM(DATE_DIFF('DAY', start_date, end_date)) AS hospital_days,
    MAX(end_date) AS last_day
  FROM work.phenotype_stays
  WHERE period = 'feature'
  GROUP BY 1
)
SELECT
  phenotype_entrants.person_key,
  phenotype_entrants.in_cohort,
  phenotype_entrants.fold,
  phenotype_entrants.first_target_stay,
  first_stays.first_day,
  COALESCE(phenotype_entrants.target_start, feature_stays.last_day) AS start,
  CAST(feature_stays.stays AS INT) AS stays,
  CAST(feature_stays.hospital_days AS INT) AS hospital_days,
  CAST(COALESCE(diagnosed.categories, 0) AS INT) AS categories
FROM work.phenotype_entrants
LEFT OUTER JOIN feature_stays ON phenotype_entrants.person_key = feature_stays.person_key
LEFT OUTER JOIN first_stays ON phenotype_entrants.person_key = first_stays.person_key
LEFT OUTER JOIN diagnosed ON phenotype_entrants.person_key = diagnosed.person_key
