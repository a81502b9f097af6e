-- work.trajectory_periods: portable table, version 2, compiled from models/trajectories/pairs.py
-- The periods of coverage in which first diagnoses count. In a cohort, from the day after entry.
-- Reads: settings.trajectories, store.coverage, store.persons, store.stays, work.extent, work.trajectory_entries
--   person_key [INT] The person's number in store.persons.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   last_day [INT] Last day of the period.
--   born [INT] Day of birth, counted from 1970; -1000000 where unknown.
--   followed_to [INT] Last day on which a death would be known.
--   died [BOOLEAN] Whether the person died on that day.
--   at_risk_from [INT] First day on which a first diagnosis counts as new.

WITH first_stays AS (
  SELECT person_key, MIN(COALESCE(start_date, end_date)) AS seen_from, MIN(end_date) AS seen_by
  FROM store.stays
  GROUP BY 1
),
coverage_with_observed_to AS (
  SELECT
    coverage.person_key,
    GREATEST(trajectories.records_begin, coverage.observed_from) AS observed_from,
    LEAST(extent.records_end, coverage.observed_to) AS observed_to,
    coverage.followed_to,
    persons.sex,
    persons.birth_date,
    persons.death_date,
    trajectories.washout_days,
    trajectories.period_years,
    trajectories.records_begin,
    trajectories.patients_alone,
    trajectories.everyone,
    extent.records_end
  FROM store.coverage
  INNER JOIN store.persons ON coverage.person_key = persons.person_key
  CROSS JOIN settings.trajectories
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
),
recorded_with_died AS (
  SELECT
    person_key,
    CASE WHEN sex = 'F' THEN 0 WHEN sex = 'M' THEN 1 ELSE 2 END AS sex,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_to) AS INT) AS last_day,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_from) AS INT) + CASE WHEN observed_from <= birth_date THEN 0 ELSE washout_days END AS at_risk_from,
    everyone,
    patients_alone,
    COALESCE(CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), birth_date) AS INT), -1000000) AS born,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), followed_to) AS INT) AS followed_to,
    COALESCE(death_date = followed_to, FALSE) AS died
  FROM recorded
),
recorded_joined AS (
  SELECT
    recorded_with_died.person_key,
    recorded_with_died.sex,
    recorded_with_died.last_day,
    recorded_with_died.at_risk_from,
    recorded_with_died.everyone,
    recorded_with_died.patients_alone,
    recorded_with_died.born,
    recorded_with_died.followed_to,
    recorded_with_died.died,
    trajectory_entries.person_key AS person_key_right,
    trajectory_entries.index_date
  FROM recorded_with_died
  LEFT OUTER JOIN work.trajectory_entries ON recorded_with_died.person_key = trajectory_entries.person_key
),
recorded_filtered AS (
  SELECT *
  FROM recorded_joined
  WHERE everyone OR person_key_right IS NOT NULL
),
recorded_with_at_risk_from AS (
  SELECT
    recorded_filtered.person_key,
    recorded_filtered.sex,
    recorded_filtered.last_day,
    recorded_filtered.born,
    recorded_filtered.followed_to,
    recorded_filtered.died,
    CAST(GREATEST(
      recorded_filtered.at_risk_from,
      CAST(DATE_DIFF(
        'DAY',
        MAKE_DATE(1970, 1, 1),
        GREATEST(
          recorded_filtered.index_date,
          CASE WHEN recorded_filtered.patients_alone THEN first_stays.seen_by END
        )
      ) AS INT) + 1
    ) AS INT) AS at_risk_from
  FROM recorded_filtered
  LEFT OUTER JOIN first_stays ON recorded_filtered.person_key = first_stays.person_key
)
SELECT *
FROM recorded_with_at_risk_from
WHERE at_risk_from <= last_day
