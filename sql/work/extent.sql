-- work.extent: table, version 4, compiled from models/shared/extent.py
-- One row: what the records say of the registry as a whole.
-- Reads: store.coverage, store.drugs, store.labs, store.procedures, store.source, store.stays, work.registers
--   first_record [DATE] The first record's day, where the study gives no data_start. Coverage before it shows nothing of a person's history.
--   records_begin [DATE] That day, or the day on which the diagnoses begin if they begin later than another register.
--   records_end [DATE] The last diagnosis's day, if the diagnoses end sooner than another register.
--   patients_alone [BOOLEAN] Whether nearly every covered person has a stay.

WITH all_stays AS (
  SELECT COUNT(*) AS stays
  FROM store.stays
),
with_a_stay AS (
  SELECT
    COUNT(*) FILTER(WHERE
      person_key IN (
        SELECT person_key
        FROM store.stays
      )) AS seen,
    COUNT(*) AS periods
  FROM store.coverage
),
first_days AS (
  SELECT MIN(COALESCE(start_date, end_date)) AS day
  FROM store.stays
  UNION ALL
  SELECT MIN(date) AS day
  FROM store.procedures
  UNION ALL
  SELECT MIN(date) AS day
  FROM store.labs
  UNION ALL
  SELECT MIN(date) AS day
  FROM store.drugs
),
registers_with_registers AS (
  SELECT
    MAX(begins) FILTER(WHERE register = 'diagnoses') AS begins,
    MIN(ends) FILTER(WHERE register = 'diagnoses') AS records_end,
    COUNT(*) AS registers
  FROM work.registers
),
short_registers AS (
  SELECT *
  FROM registers_with_registers
  WHERE
    (
      SELECT COUNT(*) AS "CountStar(registers)"
      FROM work.registers
    ) > 0
),
first_day AS (
  SELECT MIN(day) AS day
  FROM first_days
)
SELECT
  CASE
    WHEN source.calendar = 'shared'
    AND source.data_start IS NULL
    AND all_stays.stays >= 1000 THEN first_day.day
  END AS first_record,
  GREATEST(
    CASE
      WHEN source.calendar = 'shared'
      AND source.data_start IS NULL
      AND all_stays.stays >= 1000 THEN first_day.day
    END,
    short_registers.begins
  ) AS records_begin,
  short_registers.records_end,
  with_a_stay.seen > 0 AND with_a_stay.seen >= with_a_stay.periods * 0.99 AS patients_alone
FROM store.source
CROSS JOIN first_day
CROSS JOIN with_a_stay
CROSS JOIN all_stays
CROSS JOIN short_registers
