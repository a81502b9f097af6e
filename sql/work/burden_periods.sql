-- work.burden_periods: portable table, version 2, compiled from models/burden/measures.py
-- The periods of coverage, as whole numbers.
-- Reads: settings.burden, store.coverage, store.persons, work.extent
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   first_day [INT] First day of the period of coverage, counted from 1970.
--   last_day [INT] Last day of the period.
--   at_risk_from [BIGINT] First day on which a first diagnosis counts as new.
--   birth_year [INT] The year of birth; 0 where unknown.
--   birth_month [INT] The month of birth; 0 where unknown.
--   birth_day [INT] The day of birth; 0 where unknown.

WITH coverage_with_observed_to AS (
  SELECT
    coverage.person_key,
    GREATEST(burden.records_begin, coverage.observed_from) AS observed_from,
    LEAST(extent.records_end, coverage.observed_to) AS observed_to,
    coverage.followed_to,
    persons.sex,
    persons.birth_date,
    persons.death_date,
    burden.washout_days,
    burden.records_begin,
    burden.counted_from,
    extent.records_end
  FROM store.coverage
  INNER JOIN store.persons ON coverage.person_key = persons.person_key
  CROSS JOIN settings.burden
  CROSS JOIN work.extent
),
coverage_rows AS (
  SELECT coverage_with_observed_to.* EXCLUDE (records_end)
  FROM coverage_with_observed_to
),
recorded AS (
  SELECT *
  FROM coverage_rows
  WHERE observed_from <= observed_to
)
SELECT
  person_key,
  CASE WHEN sex = 'F' THEN 0 WHEN sex = 'M' THEN 1 ELSE 2 END AS sex,
  CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_from) AS INT) AS first_day,
  CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_to) AS INT) AS last_day,
  CASE
    WHEN counted_from IS NULL THEN CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_from) AS INT) + CASE WHEN observed_from <= birth_date THEN 0 ELSE washout_days END
    ELSE GREATEST(
      CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_from) AS INT),
      CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), counted_from) AS INT)
    )
  END AS at_risk_from,
  COALESCE(EXTRACT(year FROM birth_date), 0) AS birth_year,
  COALESCE(EXTRACT(month FROM birth_date), 0) AS birth_month,
  COALESCE(EXTRACT(day FROM birth_date), 0) AS birth_day
FROM recorded
