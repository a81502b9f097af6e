-- work.trajectory_periods: portable table, version 2, compiled from models/trajectories/pairs.py
-- The periods of coverage in which first diagnoses count. In a cohort, from the day after entry.
-- Reads: settings.trajectories, store.coverage, store.persons, store.stays, work.trajectory_entries
--   person_key [INT] The person's number in store.persons.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   last_day [INT] Last day of the period.
--   born [INT] Day of birth, counted from 1970; -1000000 where unknown.
--   at_risk_from [BIGINT] First day on which a first diagnosis counts as new.
--   followed_to [INT] Last day on which a death would be known.
--   died [BOOLEAN] Whether the person died on that day.

WITH first_stays AS (
  SELECT person_key, MIN(COALESCE(start_date, end_date)) AS seen_from, MIN(end_date) AS seen_by
  FROM store.stays
  GROUP BY 1
),
recorded AS (
  SELECT
    coverage.person_key,
    CASE
      WHEN trajectories.records_begin > coverage.observed_from THEN trajectories.records_begin
      ELSE coverage.observed_from
    END AS observed_from,
    coverage.observed_to,
    coverage.followed_to,
    persons.sex,
    persons.birth_date,
    persons.death_date,
    trajectories.washout_days,
    trajectories.period_years,
    trajectories.records_begin,
    trajectories.patients_alone,
    trajectories.everyone
  FROM store.coverage
  INNER JOIN store.persons ON coverage.person_key = persons.person_key
  CROSS JOIN settings.trajectories
  WHERE
    CASE
      WHEN trajectories.records_begin > coverage.observed_from THEN trajectories.records_begin
      ELSE coverage.observed_from
    END <= coverage.observed_to
),
recorded_with_last_day AS (
  SELECT
    person_key,
    observed_from,
    observed_to,
    followed_to,
    CASE WHEN sex = 'F' THEN 0 WHEN sex = 'M' THEN 1 ELSE 2 END AS sex,
    birth_date,
    death_date,
    washout_days,
    period_years,
    records_begin,
    patients_alone,
    everyone,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_from) AS INT) AS first_day,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_from) AS INT) + CASE WHEN observed_from <= birth_date THEN 0 ELSE washout_days END AS at_risk_from,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), observed_to) AS INT) AS last_day
  FROM recorded
),
recorded_joined AS (
  SELECT
    recorded_with_last_day.person_key,
    recorded_with_last_day.observed_from,
    recorded_with_last_day.observed_to,
    recorded_with_last_day.followed_to,
    recorded_with_last_day.sex,
    recorded_with_last_day.birth_date,
    recorded_with_last_day.death_date,
    recorded_with_last_day.washout_days,
    recorded_with_last_day.period_years,
    recorded_with_last_day.records_begin,
    recorded_with_last_day.patients_alone,
    recorded_with_last_day.everyone,
    recorded_with_last_day.first_day,
    recorded_with_last_day.at_risk_from,
    recorded_with_last_day.last_day,
    trajectory_entries.person_key AS person_key_right,
    trajectory_entries.index_date
  FROM recorded_with_last_day
  LEFT OUTER JOIN work.trajectory_entries ON recorded_with_last_day.person_key = trajectory_entries.person_key
),
recorded_filtered AS (
  SELECT *
  FROM recorded_joined
  WHERE everyone OR person_key_right IS NOT NULL
),
recorded_rows AS (
  SELECT recorded_filtered.* EXCLUDE (person_key_right)
  FROM recorded_filtered
),
recorded_with_died AS (
  SELECT
    recorded_rows.person_key,
    recorded_rows.sex,
    recorded_rows.last_day,
    COALESCE(
      CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), recorded_rows.birth_date) AS INT),
      -1000000
    ) AS born,
    GREATEST(
      recorded_rows.at_risk_from,
      COALESCE(
        CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), recorded_rows.index_date) AS INT) + 1,
        recorded_rows.at_risk_from
      ),
      COALESCE(
        CASE
          WHEN recorded_rows.patients_alone THEN CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), first_stays.seen_by) AS INT)
        END + 1,
        recorded_rows.at_risk_from
      )
    ) AS at_risk_from,
    CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), recorded_rows.followed_to) AS INT) AS followed_to,
    COALESCE(recorded_rows.death_date = recorded_rows.followed_to, FALSE) AS died
  FROM recorded_rows
  LEFT OUTER JOIN first_stays ON recorded_rows.person_key = first_stays.person_key
)
SELECT *
FROM recorded_with_died
WHERE at_risk_from <= last_day
