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
  t7.person_key,
  t7.number,
  t7.observation_start,
  t7.observation_end,
  t7.target_start,
  t7.target_end,
  t7.since,
  t7.person_id,
  CAST(ROW_NUMBER() OVER (
    ORDER BY t7.person_key ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS instance_key
FROM (
  SELECT
    *
  FROM (
    SELECT
      risk_members.person_key,
      risk_members.number,
      risk_members.observation_start,
      risk_members.observation_end,
      risk_members.target_start,
      risk_members.target_end,
      risk_members.since,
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
      source.calendar,
      source.data_start,
      source.data_end,
      source.has_roles,
      source.analysis_system,
      source.coverage_given
    FROM work.risk_members AS risk_members
    INNER JOIN store.persons AS persons
      ON risk_members.person_key = persons.person_key
    CROSS JOIN store.source AS source
  ) AS t6
  WHERE
    (
      (
        t6.death_date >= CAST(GETVARIABLE('as_of') AS DATE)
      )
      OR (
        (
          t6.death_date IS NULL
        ) AND NOT (
          COALESCE(t6.died, FALSE)
        )
      )
    )
    AND t6.observed_to >= CASE
      WHEN t6.coverage_given
      THEN CAST(CAST(t6.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
      ELSE t6.observation_start
    END
) AS t7
