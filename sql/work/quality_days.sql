-- work.quality_days: portable table, version 2, compiled from models/registry/quality.py
-- Kept rows by input table and day.
-- Reads: store.diagnoses, store.drugs, store.labs, store.procedures, store.stays
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   day [DATE] The day.
--   rows [BIGINT] Kept rows dated on the day.

WITH procedures_by_day AS (
  SELECT date AS day, COUNT(*) AS rows
  FROM store.procedures
  WHERE date IS NOT NULL
  GROUP BY 1
),
labs_by_day AS (
  SELECT date AS day, COUNT(*) AS rows
  FROM store.labs
  WHERE date IS NOT NULL
  GROUP BY 1
),
drugs_by_day AS (
  SELECT date AS day, COUNT(*) AS rows
  FROM store.drugs
  WHERE date IS NOT NULL
  GROUP BY 1
),
stays_by_day AS (
  SELECT end_date AS day, COUNT(*) AS rows
  FROM store.stays
  WHERE end_date IS NOT NULL
  GROUP BY 1
),
diagnoses_by_day AS (
  SELECT date AS day, COUNT(*) AS rows
  FROM store.diagnoses
  WHERE date IS NOT NULL
  GROUP BY 1
),
procedures_combined AS (
  SELECT day, rows, 'procedures' AS source
  FROM procedures_by_day
  UNION ALL
  SELECT day, rows, 'labs' AS source
  FROM labs_by_day
  UNION ALL
  SELECT day, rows, 'drugs' AS source
  FROM drugs_by_day
  UNION ALL
  SELECT day, rows, 'stays' AS source
  FROM stays_by_day
  UNION ALL
  SELECT day, rows, 'diagnoses' AS source
  FROM diagnoses_by_day
)
SELECT source, day, rows
FROM procedures_combined
