-- work.export_risk_splits: view, version 1, compiled from models/risk/exports.py
-- The splits, with limits by which their weighted risks are rounded.
-- Reads: risk.splits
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
--   event_rate_lower [DOUBLE] Rough lower 95% limit.
--   event_rate_upper [DOUBLE] Rough upper 95% limit.

SELECT
  outcome,
  split,
  persons,
  event_persons,
  other_persons,
  censored_persons,
  instances,
  events,
  censored,
  event_rate,
  event_rate / EXP(1.959963984540054 / SQRT(NULLIF(event_persons, 0))) AS event_rate_lower,
  CASE
    WHEN event_rate * EXP(1.959963984540054 / SQRT(NULLIF(event_persons, 0))) IS NULL THEN event_rate * EXP(1.959963984540054 / SQRT(NULLIF(event_persons, 0)))
    ELSE LEAST(1, event_rate * EXP(1.959963984540054 / SQRT(NULLIF(event_persons, 0))))
  END AS event_rate_upper
FROM risk.splits
