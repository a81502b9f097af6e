-- work.trajectory_persons: portable table, version 2, compiled from models/trajectories/pairs.py
-- What the pairs that go together are stratified by.
-- Reads: settings.trajectories, store.persons, store.stays, work.trajectory_entries
--   person_key [INT] The person's number in store.persons.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   band [SMALLINT] The five-year age band in the middle of the person's coverage, from 0; -1 where unknown.
--   band_at_stays [SMALLINT] The same on the mean day of the person's stays.
--   period [SMALLINT] The calendar period of that day, counted from 1970.

WITH stay_counts AS (
  SELECT
    person_key,
    COUNT(*) AS stays,
    SUM(CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), end_date) AS INT)) AS days
  FROM store.stays
  GROUP BY 1
),
persons_joined AS (
  SELECT
    persons.person_key,
    persons.person_id,
    persons.sex,
    persons.birth_date,
    persons.birth_year,
    persons.death_date,
    persons.died,
    persons.age,
    persons.region,
    persons.observed_from,
    persons.observed_to,
    persons.followed_to,
    trajectories.washout_days,
    trajectories.period_years,
    trajectories.records_begin,
    trajectories.patients_alone,
    trajectories.everyone,
    trajectory_entries.person_key AS person_key_right,
    trajectory_entries.index_date
  FROM store.persons
  CROSS JOIN settings.trajectories
  LEFT OUTER JOIN work.trajectory_entries ON persons.person_key = trajectory_entries.person_key
),
persons_filtered AS (
  SELECT *
  FROM persons_joined
  WHERE everyone OR person_key_right IS NOT NULL
),
persons_rows AS (
  SELECT persons_filtered.* EXCLUDE (person_key_right)
  FROM persons_filtered
)
SELECT
  persons_rows.person_key,
  CASE WHEN persons_rows.sex = 'F' THEN 0 WHEN persons_rows.sex = 'M' THEN 1 ELSE 2 END AS sex,
  CAST(COALESCE(
    CAST(FLOOR(
      COALESCE(
        (
          (
            CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), persons_rows.observed_from) AS INT) + CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), persons_rows.observed_to) AS INT)
          ) / 2 - CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), persons_rows.birth_date) AS INT)
        ) / 365.25,
        persons_rows.age
      ) / 5
    ) AS BIGINT),
    -1
  ) AS SMALLINT) AS band,
  CAST(COALESCE(
    CAST(FLOOR(
      COALESCE(
        (
          stay_counts.days / stay_counts.stays - CAST(DATE_DIFF('DAY', MAKE_DATE(1970, 1, 1), persons_rows.birth_date) AS INT)
        ) / 365.25,
        persons_rows.age
      ) / 5
    ) AS BIGINT),
    -1
  ) AS SMALLINT) AS band_at_stays,
  CAST(COALESCE(
    CAST(FLOOR(stay_counts.days / stay_counts.stays / (persons_rows.period_years * 365.25)) AS BIGINT),
    0
  ) AS SMALLINT) AS period
FROM persons_rows
LEFT OUTER JOIN stay_counts ON persons_rows.person_key = stay_counts.person_key
