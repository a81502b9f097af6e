-- quality.outside_coverage: view, version 2, compiled from models/registry/quality.py
-- Kept rows that are dated in no period of their person's coverage, by input table.
-- Reads: store.coverage, store.diagnoses, store.drugs, store.labs, store.procedures, store.stays
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   rows [BIGINT] Kept rows dated outside their person's coverage.
--   persons [BIGINT] Persons who have such rows.

WITH procedures_combined AS (
  SELECT person_key, 'procedures' AS source, date AS day
  FROM store.procedures
  UNION ALL
  SELECT person_key, 'labs' AS source, date AS day
  FROM store.labs
  UNION ALL
  SELECT person_key, 'drugs' AS source, date AS day
  FROM store.drugs
  UNION ALL
  SELECT person_key, 'stays' AS source, end_date AS day
  FROM store.stays
  UNION ALL
  SELECT person_key, 'diagnoses' AS source, date AS day
  FROM store.diagnoses
)
SELECT procedures_combined.source, COUNT(*) AS rows, COUNT(DISTINCT procedures_combined.person_key) AS persons
FROM procedures_combined
LEFT OUTER JOIN store.coverage
  ON procedures_combined.person_key = coverage.person_key
  AND procedures_combined.day BETWEEN coverage.observed_from AND coverage.observed_to
WHERE procedures_combined.day IS NOT NULL AND coverage.observed_from IS NULL
GROUP BY 1
