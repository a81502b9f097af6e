-- indices.elixhauser: view, version 2, compiled from models/indices/scores.py
-- Elixhauser comorbidity index: one row per entry of the cohorts that are scored on it. The hierarchy changes the score, never the flags.
-- Reads: indices.scores, work.indices_points
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   congestive_heart_failure [INT] Congestive heart failure: 1 if in the window, else 0.
--   cardiac_arrhythmia [INT] Cardiac arrhythmias: 1 if in the window, else 0.
--   valvular_disease [INT] Valvular disease: 1 if in the window, else 0.
--   pulmonary_circulation_disorder [INT] Pulmonary circulation disorders: 1 if in the window, else 0.
--   peripheral_vascular_disease [INT] Peripheral vascular disorders: 1 if in the window, else 0.
--   hypertension_uncomplicated [INT] Hypertension, uncomplicated: 1 if in the window, else 0.
--   hypertension_complicated [INT] Hypertension, complicated: 1 if in the window, else 0.
--   paralysis [INT] Paralysis: 1 if in the window, else 0.
--   other_neurological_disorder [INT] Other neurological disorders: 1 if in the window, else 0.
--   chronic_pulmonary_disease [INT] Chronic pulmonary disease: 1 if in the window, else 0.
--   diabetes_uncomplicated [INT] Diabetes, uncomplicated: 1 if in the window, else 0.
--   diabetes_complicated [INT] Diabetes, complicated: 1 if in the window, else 0.
--   hypothyroidism [INT] Hypothyroidism: 1 if in the window, else 0.
--   renal_failure [INT] Renal failure: 1 if in the window, else 0.
--   liver_disease [INT] Liver disease: 1 if in the window, else 0.
--   peptic_ulcer_disease [INT] Peptic ulcer disease, without bleeding: 1 if in the window, else 0.
--   aids [INT] AIDS or HIV: 1 if in the window, else 0.
--   lymphoma [INT] Lymphoma: 1 if in the window, else 0.
--   metastatic_cancer [INT] Metastatic cancer: 1 if in the window, else 0.
--   solid_tumour [INT] Solid tumour without metastasis: 1 if in the window, else 0.
--   rheumatic_disease [INT] Rheumatoid arthritis or collagen vascular disease: 1 if in the window, else 0.
--   coagulopathy [INT] Coagulopathy: 1 if in the window, else 0.
--   obesity [INT] Obesity: 1 if in the window, else 0.
--   weight_loss [INT] Weight loss: 1 if in the window, else 0.
--   fluid_electrolyte_disorder [INT] Fluid and electrolyte disorders: 1 if in the window, else 0.
--   blood_loss_anaemia [INT] Blood loss anaemia: 1 if in the window, else 0.
--   deficiency_anaemia [INT] Deficiency anaemia: 1 if in the window, else 0.
--   alcohol_abuse [INT] Alcohol abuse: 1 if in the window, else 0.
--   drug_abuse [INT] Drug abuse: 1 if in the window, else 0.
--   psychoses [INT] Psychoses: 1 if in the window, else 0.
--   depression [INT] Depression: 1 if in the window, else 0.
--   score [INT] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.

WITH scores_filtered AS (
  SELECT *
  FROM indices.scores
  WHERE index_name = 'elixhauser'
)
SELECT
  scores_filtered.cohort,
  scores_filtered.entry_key,
  scores_filtered.person_id,
  scores_filtered.index_date,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'congestive_heart_failure'), FALSE) AS INT) AS congestive_heart_failure,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'cardiac_arrhythmia'), FALSE) AS INT) AS cardiac_arrhythmia,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'valvular_disease'), FALSE) AS INT) AS valvular_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'pulmonary_circulation_disorder'), FALSE) AS INT) AS pulmonary_circulation_disorder,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'peripheral_vascular_disease'), FALSE) AS INT) AS peripheral_vascular_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'hypertension_uncomplicated'), FALSE) AS INT) AS hypertension_uncomplicated,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'hypertension_complicated'), FALSE) AS INT) AS hypertension_complicated,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'paralysis'), FALSE) AS INT) AS paralysis,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'other_neurological_disorder'), FALSE) AS INT) AS other_neurological_disorder,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'chronic_pulmonary_disease'), FALSE) AS INT) AS chronic_pulmonary_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'diabetes_uncomplicated'), FALSE) AS INT) AS diabetes_uncomplicated,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'diabetes_complicated'), FALSE) AS INT) AS diabetes_complicated,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'hypothyroidism'), FALSE) AS INT) AS hypothyroidism,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'renal_failure'), FALSE) AS INT) AS renal_failure,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'liver_disease'), FALSE) AS INT) AS liver_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'peptic_ulcer_disease'), FALSE) AS INT) AS peptic_ulcer_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'aids'), FALSE) AS INT) AS aids,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'lymphoma'), FALSE) AS INT) AS lymphoma,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'metastatic_cancer'), FALSE) AS INT) AS metastatic_cancer,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'solid_tumour'), FALSE) AS INT) AS solid_tumour,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'rheumatic_disease'), FALSE) AS INT) AS rheumatic_disease,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'coagulopathy'), FALSE) AS INT) AS coagulopathy,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'obesity'), FALSE) AS INT) AS obesity,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'weight_loss'), FALSE) AS INT) AS weight_loss,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'fluid_electrolyte_disorder'), FALSE) AS INT) AS fluid_electrolyte_disorder,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'blood_loss_anaemia'), FALSE) AS INT) AS blood_loss_anaemia,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'deficiency_anaemia'), FALSE) AS INT) AS deficiency_anaemia,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'alcohol_abuse'), FALSE) AS INT) AS alcohol_abuse,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'drug_abuse'), FALSE) AS INT) AS drug_abuse,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'psychoses'), FALSE) AS INT) AS psychoses,
  CAST(COALESCE(ARRAY_CONTAINS(indices_points.conditions, 'depression'), FALSE) AS INT) AS depression,
  CAST(scores_filtered.score AS INT) AS score
FROM scores_filtered
LEFT OUTER JOIN work.indices_points
  ON scores_filtered.entry_key = indices_points.entry_key
  AND scores_filtered.index_name = indices_points.index_name
