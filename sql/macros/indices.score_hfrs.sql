-- Hospital Frailty Risk Score: one row per id of any table. It takes the options of indices.score:
-- FROM indices.score_hfrs('core.diagnoses', person_id, code, system := system).
CREATE OR REPLACE MACRO indices.score_hfrs(
  source, id_column, code_column, system := 'icd10', weights := NULL, hierarchy := true, published := false,
  age := -1, sex := '-'
) AS TABLE
SELECT
  s.id,
  s.score,
  CASE WHEN s.score < 5 THEN 'low' WHEN s.score <= 15 THEN 'intermediate' WHEN s.score IS NOT NULL THEN 'high' END AS band
FROM indices.score(source, id_column, code_column, 'hfrs', system, weights, hierarchy, published, age, sex) AS s
