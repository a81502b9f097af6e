-- work.export_burden_diseases: view, version 1, compiled from models/burden/exports.py
-- The diseases, with the cases behind their names.
-- Reads: burden.by_age, burden.diseases
--   disease [TEXT] A category, or an entry of `diseases`.
--   title [TEXT] What it means.
--   cases [BIGINT] Persons with a first diagnosis while at risk.

WITH by_age_filtered AS (
  SELECT disease, cases
  FROM burden.by_age
  WHERE sex = 'all' AND age_band = 'all'
)
SELECT diseases.disease, diseases.title, by_age_filtered.cases
FROM burden.diseases
INNER JOIN by_age_filtered ON diseases.disease = by_age_filtered.disease
