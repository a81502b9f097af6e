-- work.risk_current_instances: view, version 1, compiled from models/risk/current.py
-- Members who are alive and covered. Where coverage ends at the last record, one in the observation will do.
-- Reads: store.coverage, store.persons, work.coverage_end, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes that has no other use, or of the first cohort entry.
--   person_id [TEXT] The person's id, exactly as given.
--   today [DATE] The first day whose records are not used.
--   observed_from [DATE] First day on which the person's events would be recorded.
--   instance_key [INT] The instance's number, from 0.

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
    COALESCE(
      CAST(GETVARIABLE('as_of') AS DATE),
      CAST(CAST(persons.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
    ) AS today,
    CASE
      WHEN coverage_end.records_unknown IS NOT NULL
      AND persons.observed_to >= risk_members.observation_start THEN LEAST(
        CAST(CAST(COALESCE(
          CAST(GETVARIABLE('as_of') AS DATE),
          CAST(CAST(persons.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
        ) AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE),
        persons.observed_to
      )
      ELSE CAST(CAST(COALESCE(
        CAST(GETVARIABLE('as_of') AS DATE),
        CAST(CAST(persons.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
      ) AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
    END AS last_day
  FROM work.risk_members
  INNER JOIN store.persons ON risk_members.person_key = persons.person_key
  CROSS JOIN work.coverage_end
  WHERE
    persons.death_date >= CAST(GETVARIABLE('as_of') AS DATE)
    OR (persons.death_date IS NULL AND NOT COALESCE(persons.died, FALSE))
)
SELECT
  risk_members_with_last_day.person_key,
  risk_members_with_last_day.number,
  risk_members_with_last_day.observation_start,
  risk_members_with_last_day.observation_end,
  risk_members_with_last_day.target_start,
  risk_members_with_last_day.target_end,
  risk_members_with_last_day.since,
  risk_members_with_last_day.person_id,
  risk_members_with_last_day.today,
  coverage.observed_from,
  CAST(ROW_NUMBER() OVER (
    ORDER BY risk_members_with_last_day.person_key ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS instance_key
FROM risk_members_with_last_day
LEFT OUTER JOIN store.coverage
  ON risk_members_with_last_day.person_key = coverage.person_key
  AND risk_members_with_last_day.last_day BETWEEN coverage.observed_from AND coverage.observed_to
WHERE coverage.observed_from IS NOT NULL
