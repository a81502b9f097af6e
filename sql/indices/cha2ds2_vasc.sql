-- indices.cha2ds2_vasc: view, version 1, compiled from models/indices/scores.py
-- CHA2DS2-VASc: one row per entry of the cohorts that are scored on it.
-- Reads: indices.scores, work.indices_points
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   heart_failure [INT] Congestive heart failure: 1 if in the window, else 0.
--   hypertension [INT] Hypertension: 1 if in the window, else 0.
--   diabetes [INT] Diabetes: 1 if in the window, else 0.
--   stroke [INT] Stroke, transient ischaemic attack or systemic embolism: 1 if in the window, else 0.
--   vascular_disease [INT] Myocardial infarction or peripheral vascular disease: 1 if in the window, else 0.
--   score [INT] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.

WITH scores_filtered AS (
  SELECT *
  FROM indices.scores
  WHERE index_name = 'cha2ds2_vasc'
)
SELECT
  scores_filtered.cohort,
  scores_filtered.entry_key,
  scores_filtered.person_id,
  scores_filtered.index_date,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'heart_failure'), FALSE) AS INT) AS heart_failure,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'hypertension'), FALSE) AS INT) AS hypertension,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'diabetes'), FALSE) AS INT) AS diabetes,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'stroke'), FALSE) AS INT) AS stroke,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'vascular_disease'), FALSE) AS INT) AS vascular_disease,
  CAST(scores_filtered.score AS INT) AS score
FROM scores_filtered
LEFT OUTER JOIN work.indices_points
  ON scores_filtered.entry_key = indices_points.entry_key
  AND scores_filtered.index_name = indices_points.index_name
