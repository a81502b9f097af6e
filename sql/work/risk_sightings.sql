-- work.risk_sightings: view, version 1, compiled from models/risk/labels.py
-- The records of each outcome around each instance that has any.
-- Reads: work.risk_instances, work.risk_outcome_events
--   outcome [TEXT] The outcome's name.
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   hit [DATE] Day of the first record in the target window.
--   next [DATE] Day of the first record after the observation.
--   earlier [BOOLEAN] Whether there is a record before the observation's end.

SELECT
  risk_outcome_events.outcome,
  risk_instances.instance_key,
  MIN(risk_outcome_events.date) FILTER(WHERE
    risk_outcome_events.date >= risk_instances.target_start
    AND risk_outcome_events.date < risk_instances.target_end) AS hit,
  MIN(risk_outcome_events.date) FILTER(WHERE
    risk_outcome_events.date >= risk_instances.observation_end) AS next,
  BOOL_OR(CAST(risk_outcome_events.date < risk_instances.observation_end AS BOOLEAN)) AS earlier
FROM work.risk_outcome_events
INNER JOIN work.risk_instances ON risk_outcome_events.person_key = risk_instances.person_key
GROUP BY 1, 2
