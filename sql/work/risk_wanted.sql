-- work.risk_wanted: view, version 1, compiled from models/risk/current.py
-- Each instance with each outcome.
-- Reads: settings.risk_outcomes, settings.risk_windows, store.persons, work.risk_instances, work.risk_outcome_events
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   person_id [TEXT] The person's id, exactly as given.
--   outcome [TEXT] The outcome's name.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   note [TEXT] Why the instance gets no risk of the outcome; null if it gets one.

WITH risk_windows_with_months AS (
  SELECT DISTINCT anchor, observation_to - observation_from AS months
  FROM settings.risk_windows
),
persons_joined AS (
  SELECT persons.person_key, persons.observed_from, risk_windows_with_months.anchor
  FROM store.persons
  CROSS JOIN risk_windows_with_months
),
risk_outcome_events_by_person AS (
  SELECT outcome, person_key, MIN(date) AS first_record
  FROM work.risk_outcome_events
  GROUP BY 1, 2
)
SELECT
  risk_instances.instance_key,
  risk_instances.person_id,
  risk_outcomes.outcome,
  risk_instances.observation_end,
  CASE
    WHEN risk_outcomes.has_history
    AND risk_outcomes.outcome_free
    AND risk_outcome_events_by_person.first_record < risk_instances.observation_end THEN 'outcome already recorded'
    WHEN persons_joined.anchor = 'calendar'
    AND persons_joined.observed_from > risk_instances.observation_start THEN 'not covered for the whole observation'
  END AS note
FROM work.risk_instances
INNER JOIN persons_joined ON risk_instances.person_key = persons_joined.person_key
CROSS JOIN settings.risk_outcomes
LEFT OUTER JOIN risk_outcome_events_by_person
  ON risk_outcomes.outcome = risk_outcome_events_by_person.outcome
  AND risk_instances.person_key = risk_outcome_events_by_person.person_key
