-- work.burden_periods: portable table, version 1, compiled from models/burden/measures.py
-- The periods of coverage, as whole numbers.
-- Reads: settings.burden, store.coverage, store.persons
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   first_day [INT] First day of the period of coverage, counted from 1970.
--   last_day [INT] Last day of the period.
--   at_risk_from [BIGINT] First day on which a first diagnosis counts as new.
--   birth_year [INT] The year of birth; 0 where unknown.
--   birth_month [INT] The month of birth; 0 where unknown.
--   birth_day [INT] The day of birth; 0 where unknown.

SELECT
  coverage.person_key,
  CASE WHEN persons.sex = 'F' THEN 0 WHEN persons.sex = 'M' THEN 1 ELSE 2 END AS sex,
  CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage.observed_from) AS INT) AS first_day,
  CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage.observed_to) AS INT) AS last_day,
  CASE
    WHEN burden.counted_from IS NULL THEN CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage.observed_from) AS INT) + CASE
      WHEN coverage.observed_from <= persons.birth_date THEN 0
      ELSE burden.washout_days
    END
    ELSE GREATEST(
      CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage.observed_from) AS INT),
      CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), burden.counted_from) AS INT)
    )
  END AS at_risk_from,
  COALESCE(EXTRACT(year FROM persons.birth_date), 0) AS birth_year,
  COALESCE(EXTRACT(month FROM persons.birth_date), 0) AS birth_month,
  COALESCE(EXTRACT(day FROM persons.birth_date), 0) AS birth_day
FROM store.coverage
INNER JOIN store.persons ON coverage.person_key = persons.person_key
CROSS JOIN settings.burden
