-- quality.outside_coverage: view, version 2, compiled from models/registry/quality.py
-- Kept rows that are dated before observed_from or after observed_to, by input table.
-- Reads: store.diagnoses, store.drugs, store.labs, store.persons, store.procedures, store.stays
--   source [TEXT] The input table: persons, stays, diagnoses, procedures, labs or drugs.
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
INNER JOIN store.persons ON procedures_combined.person_key = persons.person_key
WHERE
  procedures_combined.day IS NOT NULL
  AND NOT COALESCE(procedures_combined.day BETWEEN persons.observed_from AND persons.observed_to, FALSE)
GROUP BY 1
