-- work.register_months: table, version 3, compiled from models/shared/extent.py
-- How many records each register has in each month.
-- Reads: store.diagnoses, store.drugs, store.labs, store.persons, store.procedures, store.stays
--   register [TEXT] stays, diagnoses, procedures, labs, drugs or deaths.
--   month [DATE] First day of a month in which the register has a record; null for those with no date.
--   records [BIGINT] Its records in the month.
--   last_day [DATE] Day of the last of them.

WITH stays_by_day AS (
  SELECT end_date AS day, COUNT(*) AS records
  FROM store.stays
  GROUP BY 1
),
persons_by_day AS (
  SELECT death_date AS day, COUNT(*) AS records
  FROM store.persons
  GROUP BY 1
),
diagnoses_by_day AS (
  SELECT date AS day, COUNT(*) AS records
  FROM store.diagnoses
  GROUP BY 1
),
procedures_by_day AS (
  SELECT date AS day, COUNT(*) AS records
  FROM store.procedures
  GROUP BY 1
),
labs_by_day AS (
  SELECT date AS day, COUNT(*) AS records
  FROM store.labs
  GROUP BY 1
),
drugs_by_day AS (
  SELECT date AS day, COUNT(*) AS records
  FROM store.drugs
  GROUP BY 1
),
record_days AS (
  SELECT day, records, 'stays' AS register
  FROM stays_by_day
  UNION ALL
  SELECT day, records, 'deaths' AS register
  FROM persons_by_day
  UNION ALL
  SELECT day, records, 'diagnoses' AS register
  FROM diagnoses_by_day
  UNION ALL
  SELECT day, records, 'procedures' AS register
  FROM procedures_by_day
  UNION ALL
  SELECT day, records, 'labs' AS register
  FROM labs_by_day
  UNION ALL
  SELECT day, records, 'drugs' AS register
  FROM drugs_by_day
)
SELECT
  register,
  MAKE_DATE(EXTRACT(year FROM day), EXTRACT(month FROM day), 1) AS month,
  SUM(records) AS records,
  MAX(day) AS last_day
FROM record_days
GROUP BY 1, 2
