-- Diabetes Complications Severity Index: one row per id of any table. It takes the options of indices.score:
-- FROM indices.score_dcsi('core.diagnoses', person_id, code, system := system).
CREATE OR REPLACE MACRO indices.score_dcsi(
  source, id_column, code_column, system := 'icd10', weights := NULL, hierarchy := true, published := false,
  age := -1, sex := '-'
) AS TABLE
SELECT
  s.id,
  list_contains(s.conditions, 'retinopathy')::INTEGER AS retinopathy,
  list_contains(s.conditions, 'severe_retinopathy')::INTEGER AS severe_retinopathy,
  list_contains(s.conditions, 'nephropathy')::INTEGER AS nephropathy,
  list_contains(s.conditions, 'severe_nephropathy')::INTEGER AS severe_nephropathy,
  list_contains(s.conditions, 'neuropathy')::INTEGER AS neuropathy,
  list_contains(s.conditions, 'transient_ischaemia')::INTEGER AS transient_ischaemia,
  list_contains(s.conditions, 'stroke')::INTEGER AS stroke,
  list_contains(s.conditions, 'cardiovascular')::INTEGER AS cardiovascular,
  list_contains(s.conditions, 'severe_cardiovascular')::INTEGER AS severe_cardiovascular,
  list_contains(s.conditions, 'peripheral_vascular')::INTEGER AS peripheral_vascular,
  list_contains(s.conditions, 'severe_peripheral_vascular')::INTEGER AS severe_peripheral_vascular,
  list_contains(s.conditions, 'metabolic')::INTEGER AS metabolic,
  list_contains(s.conditions, 'severe_metabolic')::INTEGER AS severe_metabolic,
  s.score::INTEGER AS score
FROM indices.score(source, id_column, code_column, 'dcsi', system, weights, hierarchy, published, age, sex) AS s
