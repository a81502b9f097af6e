-- work.risk_deaths_known: view, version 2, compiled from models/risk/instances.py
-- For how long a death is known after each observation, where the source has death_follow_up_days.
-- Reads: settings.risk_cohort, store.coverage, store.stays, work.coverage_end, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   day [DATE] Last day of an observation.
--   known_to [DATE] Last day on which a death would be known, even with no further stay.

WITH risk_members_with_day AS (
  SELECT DISTINCT
    risk_members.person_key,
    risk_cohort.death_follow_up_days,
    risk_cohort.deaths_end,
    CAST(CAST(risk_members.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE) AS day
  FROM work.risk_members
  CROSS JOIN settings.risk_cohort
  WHERE risk_cohort.death_follow_up_days IS NOT NULL
),
stays_by_then AS (
  SELECT
    risk_members_with_day.person_key,
    risk_members_with_day.death_follow_up_days,
    risk_members_with_day.deaths_end,
    risk_members_with_day.day,
    MAX(stays.end_date) AS last_stay
  FROM risk_members_with_day
  LEFT OUTER JOIN store.stays
    ON risk_members_with_day.person_key = stays.person_key
    AND COALESCE(stays.start_date, stays.end_date) <= risk_members_with_day.day
  GROUP BY 1, 2, 3, 4
)
SELECT
  stays_by_then.person_key,
  stays_by_then.day,
  GREATEST(
    CAST(CAST(CASE
      WHEN stays_by_then.last_stay > stays_by_then.day THEN stays_by_then.day
      ELSE stays_by_then.last_stay
    END AS TIMESTAMP) + TO_DAYS(stays_by_then.death_follow_up_days) AS DATE),
    stays_by_then.deaths_end,
    CASE WHEN coverage_end.records_unknown IS NULL THEN coverage.observed_to END,
    CAST(CAST(stays_by_then.day AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
  ) AS known_to
FROM stays_by_then
LEFT OUTER JOIN store.coverage
  ON stays_by_then.person_key = coverage.person_key
  AND stays_by_then.day BETWEEN coverage.observed_from AND coverage.observed_to
CROSS JOIN work.coverage_end
