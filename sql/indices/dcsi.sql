-- indices.dcsi: view, version 1, compiled from models/indices/scores.py
-- Diabetes Complications Severity Index: one row per entry of the cohorts that are scored on it. The hierarchy changes the score, never the flags.
-- Reads: indices.scores, work.indices_points
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   retinopathy [INT] Retinopathy: 1 if in the window, else 0.
--   severe_retinopathy [INT] Severe retinopathy: 1 if in the window, else 0.
--   nephropathy [INT] Nephropathy: 1 if in the window, else 0.
--   severe_nephropathy [INT] Severe nephropathy: 1 if in the window, else 0.
--   neuropathy [INT] Neuropathy: 1 if in the window, else 0.
--   transient_ischaemia [INT] Transient ischaemic attack: 1 if in the window, else 0.
--   stroke [INT] Stroke: 1 if in the window, else 0.
--   cardiovascular [INT] Cardiovascular disease: 1 if in the window, else 0.
--   severe_cardiovascular [INT] Severe cardiovascular disease: 1 if in the window, else 0.
--   peripheral_vascular [INT] Peripheral vascular disease: 1 if in the window, else 0.
--   severe_peripheral_vascular [INT] Severe peripheral vascular disease: 1 if in the window, else 0.
--   metabolic [INT] Metabolic complication: 1 if in the window, else 0.
--   severe_metabolic [INT] Severe metabolic complication: 1 if in the window, else 0.
--   score [INT] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.

WITH scores_filtered AS (
  SELECT *
  FROM indices.scores
  WHERE index_name = 'dcsi'
)
SELECT
  scores_filtered.cohort,
  scores_filtered.entry_key,
  scores_filtered.person_id,
  scores_filtered.index_date,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'retinopathy'), FALSE) AS INT) AS retinopathy,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'severe_retinopathy'), FALSE) AS INT) AS severe_retinopathy,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'nephropathy'), FALSE) AS INT) AS nephropathy,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'severe_nephropathy'), FALSE) AS INT) AS severe_nephropathy,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'neuropathy'), FALSE) AS INT) AS neuropathy,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'transient_ischaemia'), FALSE) AS INT) AS transient_ischaemia,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'stroke'), FALSE) AS INT) AS stroke,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'cardiovascular'), FALSE) AS INT) AS cardiovascular,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'severe_cardiovascular'), FALSE) AS INT) AS severe_cardiovascular,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'peripheral_vascular'), FALSE) AS INT) AS peripheral_vascular,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'severe_peripheral_vascular'), FALSE) AS INT) AS severe_peripheral_vascular,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'metabolic'), FALSE) AS INT) AS metabolic,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'severe_metabolic'), FALSE) AS INT) AS severe_metabolic,
  CAST(scores_filtered.score AS INT) AS score
FROM scores_filtered
LEFT OUTER JOIN work.indices_points
  ON scores_filtered.entry_key = indices_points.entry_key
  AND scores_filtered.index_name = indices_points.index_name
