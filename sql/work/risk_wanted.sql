-- work.risk_wanted: view, version 1, compiled from models/risk/current.py
-- Each current instance with each outcome.
-- Reads: settings.risk_outcomes, settings.risk_windows, store.persons, work.risk_current_instances, work.risk_outcome_events
--   instance_key [INT] The instance's number, from 0.
--   person_id [TEXT] The person's id, exactly as given.
--   outcome [TEXT] The outcome's name.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   elapsed [INT] Days since the observation's end.
--   note [TEXT] Why the instance gets no risk of the outcome; null if it gets one.

WITH risk_windows_with_months AS (
  SELECT DISTINCT anchor, observation_to - observation_from AS months
  FROM settings.risk_windows
),
persons_joined AS (
  SELECT persons.person_key, risk_windows_with_months.anchor
  FROM store.persons
  CROSS JOIN risk_windows_with_months
),
risk_outcome_events_by_instance AS (
  SELECT
    risk_outcome_events.outcome,
    risk_current_instances.instance_key,
    MAX(risk_outcome_events.date) AS last_record
  FROM work.risk_outcome_events
  INNER JOIN work.risk_current_instances ON risk_outcome_events.person_key = risk_current_instances.person_key
  WHERE risk_outcome_events.date < risk_current_instances.today
  GROUP BY 1, 2
)
SELECT
  risk_current_instances.instance_key,
  risk_current_instances.person_id,
  risk_outcomes.outcome,
  risk_current_instances.observation_end,
  CAST(DATE_DIFF('DAY', risk_current_instances.observation_end, risk_current_instances.today) AS INT) AS elapsed,
  CASE
    WHEN risk_outcome_events_by_instance.last_record IS NOT NULL
    AND (
      (risk_outcomes.has_history AND risk_outcomes.outcome_free)
      OR risk_outcome_events_by_instance.last_record >= risk_current_instances.observation_end
    ) THEN 'outcome already recorded'
    WHEN risk_current_instances.observed_from > CASE
      WHEN persons_joined.anchor = 'calendar' THEN risk_current_instances.observation_start
      ELSE CAST(CAST(risk_current_instances.observation_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
    END THEN 'not covered for the whole observation'
  END AS note
FROM work.risk_current_instances
INNER JOIN persons_joined ON risk_current_instances.person_key = persons_joined.person_key
CROSS JOIN settings.risk_outcomes
LEFT OUTER JOIN risk_outcome_events_by_instance
  ON risk_outcomes.outcome = risk_outcome_events_by_instance.outcome
  AND risk_current_instances.instance_key = risk_outcome_events_by_instance.instance_key
