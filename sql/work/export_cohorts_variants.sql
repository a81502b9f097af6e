-- work.export_cohorts_variants: view, version 1, compiled from models/cohorts/exports.py
-- The variants, with the persons behind their events.
-- Reads: cohorts.variants, work.export_cohorts_rates
--   family [TEXT] The cohort that is written out in full.
--   cohort [TEXT] The cohort's name in the study file.
--   changes [TEXT] How it differs from the family's own cohort; empty for that one.
--   persons [BIGINT] Persons followed.
--   entries [BIGINT] Entries followed.
--   outcome [TEXT] The outcome's name in the study file.
--   starts [TEXT] Day 0 of follow-up, in words.
--   followed [BIGINT] Entries followed for the outcome.
--   events [BIGINT] Entries that ended in the outcome.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days.
--   rate [DOUBLE] Events per person-year; null with no time at risk.
--   lower [DOUBLE] Lower 95% limit of rate: exact Poisson, for the events over the design effect.
--   upper [DOUBLE] Upper 95% limit of rate.
--   design_effect [DOUBLE] How many times the variance exceeds Poisson's, as persons enter repeatedly; 1 if none does.
--   days [INT] The last of the report days that all of the family reach.
--   risk [DOUBLE] Cumulative incidence by that day.
--   risk_lower [DOUBLE] Lower 95% limit of risk.
--   risk_upper [DOUBLE] Upper 95% limit of risk.
--   withheld [TEXT] Why there are no rates, risks or curves, and what would give them; null if there are.
--   event_persons [BIGINT] Persons with an event, so far where the row is a day's.
--   followed_persons [BIGINT] Persons followed.

WITH export_cohorts_rates_filtered AS (
  SELECT *
  FROM work.export_cohorts_rates
  WHERE stratum = 'all'
)
SELECT
  variants.family,
  variants.cohort,
  variants.changes,
  variants.persons,
  variants.entries,
  variants.outcome,
  variants.starts,
  variants.followed,
  variants.events,
  variants.person_years,
  variants.rate,
  variants.lower,
  variants.upper,
  variants.design_effect,
  variants.days,
  variants.risk,
  variants.risk_lower,
  variants.risk_upper,
  variants.withheld,
  export_cohorts_rates_filtered.event_persons,
  export_cohorts_rates_filtered.persons AS followed_persons
FROM cohorts.variants
LEFT OUTER JOIN export_cohorts_rates_filtered
  ON variants.cohort = export_cohorts_rates_filtered.cohort
  AND variants.outcome = export_cohorts_rates_filtered.outcome
