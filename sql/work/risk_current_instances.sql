-- work.risk_current_instances: view, version 1, compiled from models/risk/current.py
-- Members who are alive and covered. Where coverage ends at the last record, one in the observation will do.
-- Reads: store.persons, store.source, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes, or of the first cohort entry.
--   person_id [TEXT] The person's id, exactly as given.
--   instance_key [INT] The instance's number, from 0.

SELECT
  risk_members.person_key,
  risk_members.number,
  risk_members.observation_start,
  risk_members.observation_end,
  risk_members.target_start,
  risk_members.target_end,
  risk_members.since,
  persons.person_id,
  CAST(ROW_NUMBER() OVER (
    ORDER BY risk_members.person_key ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS instance_key
FROM work.risk_members
INNER JOIN store.persons ON risk_members.person_key = persons.person_key
CROSS JOIN store.source
WHERE
  (
    persons.death_date >= CAST(GETVARIABLE('as_of') AS DATE)
    OR (persons.death_date IS NULL AND NOT COALESCE(persons.died, FALSE))
  )
  AND persons.observed_to >= CASE
    WHEN source.coverage_given THEN CAST(CAST(risk_members.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
    ELSE risk_members.observation_start
  END
