-- risk.splits: table, version 2, compiled from models/risk/instances.py
-- The size of each split for each outcome.
-- Reads: work.risk_labels
--   outcome [TEXT] The outcome's name.
--   split [TEXT] train, validation or test. A person is in one only.
--   persons [BIGINT] Persons in the split that the outcome's models are for.
--   event_persons [BIGINT] Those with the outcome in a target window.
--   other_persons [BIGINT] Those with a target window without the outcome.
--   instances [BIGINT] Their instances.
--   events [BIGINT] Their instances with the outcome.
--   event_rate [DOUBLE] Events over instances.

SELECT
  outcome,
  split,
  COUNT(DISTINCT person_key) AS persons,
  COUNT(DISTINCT person_key) FILTER(WHERE label = 1) AS event_persons,
  COUNT(DISTINCT person_key) FILTER(WHERE label = 0) AS other_persons,
  COUNT(*) AS instances,
  SUM(label) AS events,
  SUM(label) / COUNT(*) AS event_rate
FROM work.risk_labels
GROUP BY 1, 2
