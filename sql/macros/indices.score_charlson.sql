-- Charlson comorbidity index: one row per id of any table. It takes the options of indices.score:
-- FROM indices.score_charlson('core.diagnoses', person_id, code, system := system).
CREATE OR REPLACE MACRO indices.score_charlson(
  source, id_column, code_column, system := 'icd10', weights := NULL, hierarchy := true, published := false,
  age := -1, sex := '-'
) AS TABLE
SELECT
  s.id,
  list_contains(s.conditions, 'myocardial_infarction')::INTEGER AS myocardial_infarction,
  list_contains(s.conditions, 'congestive_heart_failure')::INTEGER AS congestive_heart_failure,
  list_contains(s.conditions, 'peripheral_vascular_disease')::INTEGER AS peripheral_vascular_disease,
  list_contains(s.conditions, 'cerebrovascular_disease')::INTEGER AS cerebrovascular_disease,
  list_contains(s.conditions, 'dementia')::INTEGER AS dementia,
  list_contains(s.conditions, 'chronic_pulmonary_disease')::INTEGER AS chronic_pulmonary_disease,
  list_contains(s.conditions, 'rheumatic_disease')::INTEGER AS rheumatic_disease,
  list_contains(s.conditions, 'peptic_ulcer_disease')::INTEGER AS peptic_ulcer_disease,
  list_contains(s.conditions, 'mild_liver_disease')::INTEGER AS mild_liver_disease,
  list_contains(s.conditions, 'diabetes_uncomplicated')::INTEGER AS diabetes_uncomplicated,
  list_contains(s.conditions, 'diabetes_complicated')::INTEGER AS diabetes_complicated,
  list_contains(s.conditions, 'hemiplegia_or_paraplegia')::INTEGER AS hemiplegia_or_paraplegia,
  list_contains(s.conditions, 'renal_disease')::INTEGER AS renal_disease,
  list_contains(s.conditions, 'malignancy')::INTEGER AS malignancy,
  list_contains(s.conditions, 'severe_liver_disease')::INTEGER AS severe_liver_disease,
  list_contains(s.conditions, 'metastatic_solid_tumour')::INTEGER AS metastatic_solid_tumour,
  list_contains(s.conditions, 'aids')::INTEGER AS aids,
  s.score::INTEGER AS score
FROM indices.score(source, id_column, code_column, 'charlson', system, weights, hierarchy, published, age, sex) AS s
