-- indices.elixhauser: view, version 1, compiled from models/indices/scores.py
-- Elixhauser comorbidity index: one row per cohort entry. The hierarchy changes the score, never the flags.
-- Reads: indices.scores, work.indices_masks
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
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
--   score [INT] Sum of the conditions' points, with any age points; null if these need an age that is unknown.

SELECT
  t4.cohort,
  t4.entry_key,
  t4.person_id,
  t4.index_date,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 0
  ) & 1 AS INT) AS congestive_heart_failure,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 1
  ) & 1 AS INT) AS cardiac_arrhythmia,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 2
  ) & 1 AS INT) AS valvular_disease,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 3
  ) & 1 AS INT) AS pulmonary_circulation_disorder,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 4
  ) & 1 AS INT) AS peripheral_vascular_disease,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 5
  ) & 1 AS INT) AS hypertension_uncomplicated,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 6
  ) & 1 AS INT) AS hypertension_complicated,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 7
  ) & 1 AS INT) AS paralysis,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 8
  ) & 1 AS INT) AS other_neurological_disorder,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 9
  ) & 1 AS INT) AS chronic_pulmonary_disease,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 10
  ) & 1 AS INT) AS diabetes_uncomplicated,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 11
  ) & 1 AS INT) AS diabetes_complicated,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 12
  ) & 1 AS INT) AS hypothyroidism,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 13
  ) & 1 AS INT) AS renal_failure,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 14
  ) & 1 AS INT) AS liver_disease,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 15
  ) & 1 AS INT) AS peptic_ulcer_disease,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 16
  ) & 1 AS INT) AS aids,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 17
  ) & 1 AS INT) AS lymphoma,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 18
  ) & 1 AS INT) AS metastatic_cancer,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 19
  ) & 1 AS INT) AS solid_tumour,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 20
  ) & 1 AS INT) AS rheumatic_disease,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 21
  ) & 1 AS INT) AS coagulopathy,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 22
  ) & 1 AS INT) AS obesity,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 23
  ) & 1 AS INT) AS weight_loss,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 24
  ) & 1 AS INT) AS fluid_electrolyte_disorder,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 25
  ) & 1 AS INT) AS blood_loss_anaemia,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 26
  ) & 1 AS INT) AS deficiency_anaemia,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 27
  ) & 1 AS INT) AS alcohol_abuse,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 28
  ) & 1 AS INT) AS drug_abuse,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 29
  ) & 1 AS INT) AS psychoses,
  CAST((
    COALESCE(indices_masks.mask, 0) >> 30
  ) & 1 AS INT) AS depression,
  CAST(t4.score AS INT) AS score
FROM (
  SELECT
    *
  FROM indices.scores AS scores
  WHERE
    scores.index_name = 'elixhauser'
) AS t4
LEFT OUTER JOIN work.indices_masks AS indices_masks
  ON t4.entry_key = indices_masks.entry_key AND t4.index_name = indices_masks.index_name
