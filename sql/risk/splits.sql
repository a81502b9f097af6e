-- risk.splits: table, version 3, compiled from models/risk/labels.py
-- The size of each split for each outcome.
-- Reads: work.risk_labels, work.risk_obstacles
--   outcome [TEXT] The outcome's name.
--   split [TEXT] train, validation or test. A person is in one only.
--   persons [BIGINT] Persons in the split that the outcome's models are for.
--   event_persons [BIGINT] Those with the outcome in a target window.
--   other_persons [BIGINT] Those with a target window that ends without the outcome, and is not censored.
--   censored_persons [BIGINT] Those whose coverage ends within a target window.
--   instances [BIGINT] Their instances.
--   events [BIGINT] Their instances with the outcome.
--   censored [BIGINT] Their instances in which coverage ends before the outcome, a death or the window's end.
--   event_rate [DOUBLE] The risk of the outcome, allowing for censoring. Null where the data cannot tell it.

WITH risk_labels_by_split AS (
  SELECT
    outcome,
    split,
    COUNT(DISTINCT person_key) AS persons,
    COUNT(DISTINCT person_key) FILTER(WHERE label = 1) AS event_persons,
    COUNT(DISTINCT person_key) FILTER(WHERE label = 0 AND NOT censored) AS other_persons,
    COUNT(DISTINCT person_key) FILTER(WHERE censored) AS censored_persons,
    COUNT(*) AS instances,
    SUM(label) AS events,
    COUNT(*) FILTER(WHERE censored) AS censored,
    SUM(label * weight) / NULLIF(SUM(weight), 0) AS event_rate
  FROM work.risk_labels
  GROUP BY 1, 2
)
SELECT
  risk_labels_by_split.outcome,
  risk_labels_by_split.split,
  risk_labels_by_split.persons,
  risk_labels_by_split.event_persons,
  risk_labels_by_split.other_persons,
  risk_labels_by_split.censored_persons,
  risk_labels_by_split.instances,
  risk_labels_by_split.events,
  risk_labels_by_split.censored,
  CASE WHEN risk_obstacles.reason IS NULL THEN risk_labels_by_split.event_rate END AS event_rate
FROM risk_labels_by_split
LEFT OUTER JOIN work.risk_obstacles ON risk_labels_by_split.outcome = risk_obstacles.outcome
