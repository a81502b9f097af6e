-- work.risk_wanted: view, version 1, compiled from models/risk/current.py
-- Each instance with each outcome.
-- Reads: settings.risk_outcomes, settings.risk_windows, store.persons, work.risk_instances, work.risk_outcome_events
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   person_id [TEXT] The person's id, exactly as given.
--   outcome [TEXT] The outcome's name.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   note [TEXT] Why the instance gets no risk of the outcome; null if it gets one.

SELECT
  risk_instances.instance_key,
  risk_instances.person_id,
  risk_outcomes.outcome,
  risk_instances.observation_end,
  CASE
    WHEN risk_outcomes.has_history
    AND risk_outcomes.outcome_free
    AND (
      t11.first_record < risk_instances.observation_end
    )
    THEN 'outcome already recorded'
    WHEN (
      t14.anchor = 'calendar'
    )
    AND (
      t14.observed_from > risk_instances.observation_start
    )
    THEN 'not covered for the whole observation'
    ELSE NULL
  END AS note
FROM work.risk_instances AS risk_instances
INNER JOIN (
  SELECT
    t9.person_key,
    t9.observed_from,
    t12.anchor,
    t12.months
  FROM (
    SELECT
      persons.person_key,
      persons.observed_from
    FROM store.persons AS persons
  ) AS t9
  CROSS JOIN (
    SELECT DISTINCT
      risk_windows.anchor,
      risk_windows.observation_to - risk_windows.observation_from AS months
    FROM settings.risk_windows AS risk_windows
  ) AS t12
) AS t14
  ON risk_instances.person_key = t14.person_key
CROSS JOIN settings.risk_outcomes AS risk_outcomes
LEFT OUTER JOIN (
  SELECT
    risk_outcome_events.outcome,
    risk_outcome_events.person_key,
    MIN(risk_outcome_events.date) AS first_record
  FROM work.risk_outcome_events AS risk_outcome_events
  GROUP BY
    1,
    2
) AS t11
  ON risk_outcomes.outcome = t11.outcome AND risk_instances.person_key = t11.person_key
