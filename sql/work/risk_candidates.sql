-- work.risk_candidates: view, version 1, compiled from models/risk_instances.py
-- The cohort's windows, with what the data cover of each.
-- Reads: settings.risk_outcomes, settings.risk_windows, store.persons, store.source, work.risk_members
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes, or of the first cohort entry.
--   covered [BOOLEAN] Whether an event on any day of the target window would be recorded, while the person lived.
--   followed [BOOLEAN] Whether a death on any day of the target window would be known.
--   passed [INT] How many of the first four rules of risk.attrition the window passes, in their order.

SELECT
  risk_members.person_key,
  persons.person_id,
  risk_members.number,
  risk_members.observation_start,
  risk_members.observation_end,
  risk_members.target_start,
  risk_members.target_end,
  risk_members.since,
  COALESCE(
    (
      persons.observed_to >= LEAST(
        CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE),
        COALESCE(
          persons.death_date,
          CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
        )
      )
    )
    AND (
      (
        t9.calendar = 'shifted'
      )
      OR (
        CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE) <= COALESCE(t9.data_end, t14.last_record)
      )
    ),
    FALSE
  ) AS covered,
  COALESCE(
    (
      persons.followed_to >= LEAST(
        CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE),
        COALESCE(
          persons.death_date,
          CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
        )
      )
    )
    AND (
      (
        t9.calendar = 'shifted'
      )
      OR (
        CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE) <= COALESCE(t14.last_alive, COALESCE(t9.data_end, t14.last_record))
      )
    ),
    FALSE
  ) AS followed,
  CAST(CASE
    WHEN NOT (
      COALESCE(
        (
          (
            t10.anchor <> 'calendar'
          )
          OR (
            persons.observed_from <= risk_members.observation_start
          )
        )
        AND (
          persons.observed_to >= LEAST(
            CAST(CAST(risk_members.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE),
            COALESCE(
              persons.death_date,
              CAST(CAST(risk_members.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
            )
          )
        ),
        FALSE
      )
    )
    THEN 1
    WHEN persons.death_date < risk_members.target_start
    THEN 2
    WHEN (
      (
        persons.observed_to >= LEAST(
          CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE),
          COALESCE(
            persons.death_date,
            CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
          )
        )
      )
      AND (
        (
          t9.calendar = 'shifted'
        )
        OR (
          CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE) <= COALESCE(t9.data_end, t14.last_record)
        )
      )
    )
    OR (
      (
        persons.followed_to >= LEAST(
          CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE),
          COALESCE(
            persons.death_date,
            CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
          )
        )
      )
      AND (
        (
          t9.calendar = 'shifted'
        )
        OR (
          CAST(CAST(risk_members.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE) <= COALESCE(t14.last_alive, COALESCE(t9.data_end, t14.last_record))
        )
      )
      AND t13.predicts_death
    )
    THEN 4
    ELSE 3
  END AS INT) AS passed
FROM work.risk_members AS risk_members
INNER JOIN store.persons AS persons
  ON risk_members.person_key = persons.person_key
CROSS JOIN (
  SELECT
    MAX(persons_2.observed_to) AS last_record,
    MAX(persons_2.followed_to) FILTER(WHERE
      persons_2.death_date IS NULL) AS last_alive
  FROM store.persons AS persons_2
) AS t14
CROSS JOIN (
  SELECT
    source.calendar,
    source.data_end
  FROM store.source AS source
) AS t9
CROSS JOIN (
  SELECT DISTINCT
    risk_windows.anchor
  FROM settings.risk_windows AS risk_windows
) AS t10
CROSS JOIN (
  SELECT
    BOOL_OR(CAST(risk_outcomes.is_death AS BOOLEAN)) AS predicts_death
  FROM settings.risk_outcomes AS risk_outcomes
) AS t13
