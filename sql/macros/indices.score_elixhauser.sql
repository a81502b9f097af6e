-- Elixhauser comorbidity index: one row per id of any table. It takes the options of indices.score:
-- FROM indices.score_elixhauser('core.diagnoses', person_id, code, system := system).
CREATE OR REPLACE MACRO indices.score_elixhauser(
  source, id_column, code_column, system := 'icd10', weights := NULL, hierarchy := true, published := false,
  age := -1, sex := '-'
) AS TABLE
SELECT
  s.id,
  list_contains(s.conditions, 'congestive_heart_failure')::INTEGER AS congestive_heart_failure,
  list_contains(s.conditions, 'cardiac_arrhythmia')::INTEGER AS cardiac_arrhythmia,
  list_contains(s.conditions, 'valvular_disease')::INTEGER AS valvular_disease,
  list_contains(s.conditions, 'pulmonary_circulation_disorder')::INTEGER AS pulmonary_circulation_disorder,
  list_contains(s.conditions, 'peripheral_vascular_disease')::INTEGER AS peripheral_vascular_disease,
  list_contains(s.conditions, 'hypertension_uncomplicated')::INTEGER AS hypertension_uncomplicated,
  list_contains(s.conditions, 'hypertension_complicated')::INTEGER AS hypertension_complicated,
  list_contains(s.conditions, 'paralysis')::INTEGER AS paralysis,
  list_contains(s.conditions, 'other_neurological_disorder')::INTEGER AS other_neurological_disorder,
  list_contains(s.conditions, 'chronic_pulmonary_disease')::INTEGER AS chronic_pulmonary_disease,
  list_contains(s.conditions, 'diabetes_uncomplicated')::INTEGER AS diabetes_uncomplicated,
  list_contains(s.conditions, 'diabetes_complicated')::INTEGER AS diabetes_complicated,
  list_contains(s.conditions, 'hypothyroidism')::INTEGER AS hypothyroidism,
  list_contains(s.conditions, 'renal_failure')::INTEGER AS renal_failure,
  list_contains(s.conditions, 'liver_disease')::INTEGER AS liver_disease,
  list_contains(s.conditions, 'peptic_ulcer_disease')::INTEGER AS peptic_ulcer_disease,
  list_contains(s.conditions, 'aids')::INTEGER AS aids,
  list_contains(s.conditions, 'lymphoma')::INTEGER AS lymphoma,
  list_contains(s.conditions, 'metastatic_cancer')::INTEGER AS metastatic_cancer,
  list_contains(s.conditions, 'solid_tumour')::INTEGER AS solid_tumour,
  list_contains(s.conditions, 'rheumatic_disease')::INTEGER AS rheumatic_disease,
  list_contains(s.conditions, 'coagulopathy')::INTEGER AS coagulopathy,
  list_contains(s.conditions, 'obesity')::INTEGER AS obesity,
  list_contains(s.conditions, 'weight_loss')::INTEGER AS weight_loss,
  list_contains(s.conditions, 'fluid_electrolyte_disorder')::INTEGER AS fluid_electrolyte_disorder,
  list_contains(s.conditions, 'blood_loss_anaemia')::INTEGER AS blood_loss_anaemia,
  list_contains(s.conditions, 'deficiency_anaemia')::INTEGER AS deficiency_anaemia,
  list_contains(s.conditions, 'alcohol_abuse')::INTEGER AS alcohol_abuse,
  list_contains(s.conditions, 'drug_abuse')::INTEGER AS drug_abuse,
  list_contains(s.conditions, 'psychoses')::INTEGER AS psychoses,
  list_contains(s.conditions, 'depression')::INTEGER AS depression,
  s.score::INTEGER AS score
FROM indices.score(source, id_column, code_column, 'elixhauser', system, weights, hierarchy, published, age, sex) AS s
