-- work.risk_coverage: view, version 3, compiled from models/risk/instances.py
-- The cohort's windows, each with the period of coverage in which its observation ends.
-- Reads: store.coverage, store.persons, work.extent, work.risk_deaths_known, work.risk_horizon, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes that has no other use, or of the first cohort entry.
--   death_date [DATE] Day of death.
--   observed_to [DATE] Last day on which the person's events would be recorded; at most the day of death.
--   followed_to [DATE] Last day on which it is known whether the person lives; at most the day of death.
--   from_start [BOOLEAN] Whether the person is covered from the observation's start, without a gap.
--   to_end [BOOLEAN] Whether the person is covered at the observation's end, or at their death.
--   alive [BOOLEAN] Whether the person is alive at the target window's start.
--   covered [BOOLEAN] Whether that period of coverage lasts until the target window, and the data hold all of it.
--   followed [BOOLEAN] The same for deaths, which may be known for longer.

WITH risk_members_with_last_day AS (
  SELECT
    risk_members.person_key,
    risk_members.number,
    risk_members.observation_start,
    risk_members.observation_end,
    risk_members.target_start,
    risk_members.target_end,
    risk_members.since,
    persons.person_id,
    persons.death_date,
    LEAST(
      CAST(CAST(risk_members.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE),
      COALESCE(
        persons.death_date,
        CAST(CAST(risk_members.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
      )
    ) AS last_day
  FROM work.risk_members
  INNER JOIN store.persons ON risk_members.person_key = persons.person_key
)
SELECT
  risk_members_with_last_day.person_key,
  risk_members_with_last_day.person_id,
  risk_members_with_last_day.number,
  risk_members_with_last_day.observation_start,
  risk_members_with_last_day.observation_end,
  risk_members_with_last_day.target_start,
  risk_members_with_last_day.target_end,
  risk_members_with_last_day.since,
  risk_members_with_last_day.death_date,
  coverage.observed_to,
  CASE
    WHEN risk_deaths_known.known_to < coverage.followed_to THEN risk_deaths_known.known_to
    ELSE coverage.followed_to
  END AS followed_to,
  coverage.observed_from <= risk_members_with_last_day.observation_start
  AND NOT COALESCE(
    DATE_TRUNC('MONTH', extent.records_begin) > risk_members_with_last_day.observation_start,
    FALSE
  ) AS from_start,
  coverage.observed_to IS NOT NULL AS to_end,
  COALESCE(risk_members_with_last_day.death_date >= risk_members_with_last_day.target_start, TRUE) AS alive,
  COALESCE(
    CAST(CAST(coverage.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members_with_last_day.target_start,
    FALSE
  )
  AND COALESCE(
    CAST(CAST(risk_horizon.records_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members_with_last_day.target_end,
    TRUE
  ) AS covered,
  COALESCE(
    CAST(CAST(CASE
      WHEN risk_deaths_known.known_to < coverage.followed_to THEN risk_deaths_known.known_to
      ELSE coverage.followed_to
    END AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members_with_last_day.target_start,
    FALSE
  )
  AND COALESCE(
    CAST(CAST(risk_horizon.deaths_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members_with_last_day.target_end,
    TRUE
  ) AS followed
FROM risk_members_with_last_day
LEFT OUTER JOIN store.coverage
  ON risk_members_with_last_day.person_key = coverage.person_key
  AND risk_members_with_last_day.last_day BETWEEN coverage.observed_from AND coverage.observed_to
LEFT OUTER JOIN work.risk_deaths_known
  ON risk_members_with_last_day.person_key = risk_deaths_known.person_key
  AND risk_members_with_last_day.last_day = risk_deaths_known.day
CROSS JOIN work.risk_horizon
CROSS JOIN work.extent
