-- work.trajectory_periods: portable table, version 1, compiled from models/trajectories/pairs.py
-- The periods of coverage in which first diagnoses count. In a cohort, from the day after entry.
-- Reads: settings.trajectories, store.coverage, store.persons, work.trajectory_entries
--   person_key [INT] The person's number in store.persons.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   last_day [INT] Last day of the period.
--   born [INT] Day of birth, counted from 1970; -1000000 where unknown.
--   at_risk_from [BIGINT] First day on which a first diagnosis counts as new.
--   followed_to [INT] Last day on which a death would be known.
--   died [BOOLEAN] Whether the person died on that day.

WITH coverage_with_last_day AS (
  SELECT
    coverage.person_key,
    coverage.followed_to,
    CASE WHEN persons.sex = 'F' THEN 0 WHEN persons.sex = 'M' THEN 1 ELSE 2 END AS sex,
    persons.birth_date,
    persons.death_date,
    trajectories.everyone,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage.observed_from) AS INT) AS first_day,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage.observed_from) AS INT) + CASE
      WHEN coverage.observed_from <= persons.birth_date THEN 0
      ELSE trajectories.washout_days
    END AS at_risk_from,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage.observed_to) AS INT) AS last_day
  FROM store.coverage
  INNER JOIN store.persons ON coverage.person_key = persons.person_key
  CROSS JOIN settings.trajectories
),
coverage_with_died AS (
  SELECT
    coverage_with_last_day.person_key,
    coverage_with_last_day.sex,
    coverage_with_last_day.last_day,
    COALESCE(
      CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage_with_last_day.birth_date) AS INT),
      -1000000
    ) AS born,
    GREATEST(
      coverage_with_last_day.at_risk_from,
      COALESCE(
        CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), trajectory_entries.index_date) AS INT) + 1,
        coverage_with_last_day.at_risk_from
      )
    ) AS at_risk_from,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), coverage_with_last_day.followed_to) AS INT) AS followed_to,
    COALESCE(coverage_with_last_day.death_date = coverage_with_last_day.followed_to, FALSE) AS died
  FROM coverage_with_last_day
  LEFT OUTER JOIN work.trajectory_entries ON coverage_with_last_day.person_key = trajectory_entries.person_key
  WHERE coverage_with_last_day.everyone OR trajectory_entries.person_key IS NOT NULL
)
SELECT *
FROM coverage_with_died
WHERE at_risk_from <= last_day
