-- work.export_quality_years: view, version 1, compiled from models/registry/exports.py
-- The rows of each year, with their persons.
-- Reads: quality.years, store.diagnoses, store.drugs, store.labs, store.procedures, store.stays
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   year [INT] The calendar year.
--   rows [BIGINT] Kept rows dated in the year. A stay counts on its last day.
--   days [BIGINT] Days of the year between the table's first and last date.
--   change [DOUBLE] Relative change in rows per day since the year before.
--   jump [BOOLEAN] Whether rows per day rose or fell by a factor of over 1.3, and by over 4 standard errors.
--   persons [BIGINT] The persons who have these rows.

WITH procedures_by_year AS (
  SELECT EXTRACT(year FROM date) AS year, COUNT(DISTINCT person_key) AS persons
  FROM store.procedures
  GROUP BY 1
),
labs_by_year AS (
  SELECT EXTRACT(year FROM date) AS year, COUNT(DISTINCT person_key) AS persons
  FROM store.labs
  GROUP BY 1
),
drugs_by_year AS (
  SELECT EXTRACT(year FROM date) AS year, COUNT(DISTINCT person_key) AS persons
  FROM store.drugs
  GROUP BY 1
),
stays_by_year AS (
  SELECT EXTRACT(year FROM end_date) AS year, COUNT(DISTINCT person_key) AS persons
  FROM store.stays
  GROUP BY 1
),
diagnoses_by_year AS (
  SELECT EXTRACT(year FROM date) AS year, COUNT(DISTINCT person_key) AS persons
  FROM store.diagnoses
  GROUP BY 1
),
procedures_combined AS (
  SELECT year, persons, 'procedures' AS source
  FROM procedures_by_year
  UNION ALL
  SELECT year, persons, 'labs' AS source
  FROM labs_by_year
  UNION ALL
  SELECT year, persons, 'drugs' AS source
  FROM drugs_by_year
  UNION ALL
  SELECT year, persons, 'stays' AS source
  FROM stays_by_year
  UNION ALL
  SELECT year, persons, 'diagnoses' AS source
  FROM diagnoses_by_year
)
SELECT years.source, years.year, years.rows, years.days, years.change, years.jump, procedures_combined.persons
FROM quality.years
INNER JOIN procedures_combined
  ON years.source = procedures_combined.source
  AND years.year = procedures_combined.year
