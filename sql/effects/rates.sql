-- effects.rates: portable table, version 1, compiled from models/effects/members.py
-- Events and time at risk in each arm.
-- Reads: effects.outcomes
--   effect [TEXT] The comparison's name in the study file.
--   outcome [TEXT] The outcome's name in the exposed cohort.
--   arm [TEXT] exposed or comparator.
--   persons [BIGINT] Persons followed.
--   entries [BIGINT] Entries followed.
--   events [BIGINT] Entries that ended in the outcome.
--   cases [BIGINT] Persons behind those events.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days.
--   rate [DOUBLE] Events per person-year, not adjusted; null with no time at risk.

WITH outcomes_by_arm AS (
  SELECT
    effect,
    outcome,
    arm,
    COUNT(DISTINCT person_id) AS persons,
    COUNT(*) AS entries,
    COUNT(*) FILTER(WHERE status = 'event') AS events,
    COUNT(DISTINCT person_id) FILTER(WHERE status = 'event') AS cases,
    SUM(days) / 365.25 AS person_years
  FROM effects.outcomes
  GROUP BY 1, 2, 3
)
SELECT
  effect,
  outcome,
  arm,
  persons,
  entries,
  events,
  cases,
  person_years,
  events / NULLIF(person_years, 0) AS rate
FROM outcomes_by_arm
