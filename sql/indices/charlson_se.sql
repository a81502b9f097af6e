-- indices.charlson_se: view, version 1, compiled from models/indices/scores.py
-- Charlson comorbidity index for Swedish registers: one row per entry of the cohorts that are scored on it. The hierarchy changes the score, never the flags.
-- Reads: indices.scores, work.indices_points
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   myocardial_infarction [INT] Myocardial infarction: 1 if in the window, else 0.
--   congestive_heart_failure [INT] Congestive heart failure: 1 if in the window, else 0.
--   peripheral_vascular_disease [INT] Peripheral vascular disease: 1 if in the window, else 0.
--   cerebrovascular_disease [INT] Cerebrovascular disease: 1 if in the window, else 0.
--   copd [INT] Chronic obstructive pulmonary disease: 1 if in the window, else 0.
--   other_pulmonary_disease [INT] Other chronic pulmonary disease: 1 if in the window, else 0.
--   rheumatic_disease [INT] Rheumatic disease: 1 if in the window, else 0.
--   dementia [INT] Dementia: 1 if in the window, else 0.
--   hemiplegia [INT] Hemiplegia or tetraplegia: 1 if in the window, else 0.
--   diabetes_uncomplicated [INT] Diabetes without chronic complication: 1 if in the window, else 0.
--   diabetes_complicated [INT] Diabetes with chronic complication: 1 if in the window, else 0.
--   renal_disease [INT] Renal disease: 1 if in the window, else 0.
--   mild_liver_disease [INT] Mild liver disease: 1 if in the window, else 0.
--   ascites [INT] Ascites, which counts beside mild liver disease: 1 if in the window, else 0.
--   severe_liver_disease [INT] Moderate or severe liver disease: 1 if in the window, else 0.
--   peptic_ulcer_disease [INT] Peptic ulcer disease: 1 if in the window, else 0.
--   malignancy [INT] Any malignancy, including lymphoma and leukaemia: 1 if in the window, else 0.
--   metastatic_solid_tumour [INT] Metastatic solid tumour: 1 if in the window, else 0.
--   aids [INT] AIDS or HIV: 1 if in the window, else 0.
--   score [INT] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.

WITH scores_filtered AS (
  SELECT *
  FROM indices.scores
  WHERE index_name = 'charlson_se'
)
SELECT
  scores_filtered.cohort,
  scores_filtered.entry_key,
  scores_filtered.person_id,
  scores_filtered.index_date,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'myocardial_infarction'), FALSE) AS INT) AS myocardial_infarction,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'congestive_heart_failure'), FALSE) AS INT) AS congestive_heart_failure,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'peripheral_vascular_disease'), FALSE) AS INT) AS peripheral_vascular_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'cerebrovascular_disease'), FALSE) AS INT) AS cerebrovascular_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'copd'), FALSE) AS INT) AS copd,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'other_pulmonary_disease'), FALSE) AS INT) AS other_pulmonary_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'rheumatic_disease'), FALSE) AS INT) AS rheumatic_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'dementia'), FALSE) AS INT) AS dementia,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'hemiplegia'), FALSE) AS INT) AS hemiplegia,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'diabetes_uncomplicated'), FALSE) AS INT) AS diabetes_uncomplicated,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'diabetes_complicated'), FALSE) AS INT) AS diabetes_complicated,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'renal_disease'), FALSE) AS INT) AS renal_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'mild_liver_disease'), FALSE) AS INT) AS mild_liver_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'ascites'), FALSE) AS INT) AS ascites,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'severe_liver_disease'), FALSE) AS INT) AS severe_liver_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'peptic_ulcer_disease'), FALSE) AS INT) AS peptic_ulcer_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'malignancy'), FALSE) AS INT) AS malignancy,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'metastatic_solid_tumour'), FALSE) AS INT) AS metastatic_solid_tumour,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'aids'), FALSE) AS INT) AS aids,
  CAST(scores_filtered.score AS INT) AS score
FROM scores_filtered
LEFT OUTER JOIN work.indices_points
  ON scores_filtered.entry_key = indices_points.entry_key
  AND scores_filtered.index_name = indices_points.index_name
