-- work.risk_coverage: view, version 2, compiled from models/risk/instances.py
-- The cohort's windows, with what the data cover of each.
-- Reads: store.persons, work.risk_horizon, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes, or of the first cohort entry.
--   from_start [BOOLEAN] Whether the person is covered from the observation's start.
--   to_end [BOOLEAN] Whether the person is covered up to the observation's end, or up to their death.
--   alive [BOOLEAN] Whether the person is alive at the target window's start.
--   covered [BOOLEAN] Whether an event on any day of the target window would be recorded, while the person lived.
--   followed [BOOLEAN] Whether a death on any day of the target window would be known.

SELECT
  risk_members.person_key,
  persons.person_id,
  risk_members.number,
  risk_members.observation_start,
  risk_members.observation_end,
  risk_members.target_start,
  risk_members.target_end,
  risk_members.since,
  persons.observed_from <= risk_members.observation_start AS from_start,
  CAST(CAST(persons.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members.observation_end
  OR COALESCE(persons.observed_to >= persons.death_date, FALSE) AS to_end,
  COALESCE(persons.death_date >= risk_members.target_start, TRUE) AS alive,
  COALESCE(
    (
      CAST(CAST(persons.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members.target_end
      OR COALESCE(persons.observed_to >= persons.death_date, FALSE)
    )
    AND COALESCE(
      CAST(CAST(risk_horizon.records_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members.target_end,
      TRUE
    ),
    FALSE
  ) AS covered,
  COALESCE(
    (
      CAST(CAST(persons.followed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members.target_end
      OR COALESCE(persons.followed_to >= persons.death_date, FALSE)
    )
    AND COALESCE(
      CAST(CAST(risk_horizon.deaths_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) >= risk_members.target_end,
      TRUE
    ),
    FALSE
  ) AS followed
FROM work.risk_members
INNER JOIN store.persons ON risk_members.person_key = persons.person_key
CROSS JOIN work.risk_horizon
