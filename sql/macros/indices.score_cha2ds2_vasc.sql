-- CHA2DS2-VASc: one row per id of any table. It takes the options of indices.score:
-- FROM indices.score_cha2ds2_vasc('core.diagnoses', person_id, code, system := system).
CREATE OR REPLACE MACRO indices.score_cha2ds2_vasc(
  source, id_column, code_column, system := 'icd10', weights := NULL, hierarchy := true, published := false,
  age := -1, sex := '-'
) AS TABLE
SELECT
  s.id,
  list_contains(s.conditions, 'heart_failure')::INTEGER AS heart_failure,
  list_contains(s.conditions, 'hypertension')::INTEGER AS hypertension,
  list_contains(s.conditions, 'diabetes')::INTEGER AS diabetes,
  list_contains(s.conditions, 'stroke')::INTEGER AS stroke,
  list_contains(s.conditions, 'vascular_disease')::INTEGER AS vascular_disease,
  s.score::INTEGER AS score
FROM indices.score(source, id_column, code_column, 'cha2ds2_vasc', system, weights, hierarchy, published, age, sex) AS s
