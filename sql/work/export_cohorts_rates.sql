-- work.export_cohorts_rates: view, version 1, compiled from models/cohorts/exports.py
-- The rates, with the persons behind their events and deaths.
-- Reads: cohorts.rates, cohorts.strata, work.cohort_repeated_exits
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] The entry's sex, region or age group.
--   persons [BIGINT] Persons followed.
--   entries [BIGINT] Entries followed.
--   events [BIGINT] Entries that ended in the outcome.
--   deaths [BIGINT] Entries that ended in death without the outcome.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days.
--   rate [DOUBLE] Events per person-year; null with no time at risk.
--   lower [DOUBLE] Lower 95% limit of rate: exact Poisson, for the events over the design effect.
--   upper [DOUBLE] Upper 95% limit of rate.
--   design_effect [DOUBLE] How many times the variance exceeds Poisson's, as persons enter repeatedly; 1 if none does.
--   variable [TEXT] What the stratum is formed by.
--   event_persons [BIGINT] Persons with an event, so far where the row is a day's.
--   death_persons [BIGINT] Persons who die before one.

WITH strata_distinct AS (
  SELECT DISTINCT cohort, stratum, variable
  FROM cohorts.strata
),
rates_with_variable AS (
  SELECT
    rates.cohort,
    rates.outcome,
    rates.stratum,
    rates.persons,
    rates.entries,
    rates.events,
    rates.deaths,
    rates.person_years,
    rates.rate,
    rates.lower,
    rates.upper,
    rates.design_effect,
    COALESCE(strata_distinct.variable, LIST_EXTRACT(STR_SPLIT(rates.stratum, ' '), 1)) AS variable
  FROM cohorts.rates
  LEFT OUTER JOIN strata_distinct
    ON rates.cohort = strata_distinct.cohort AND rates.stratum = strata_distinct.stratum
),
cohort_repeated_exits_by_stratum AS (
  SELECT
    cohort,
    outcome,
    stratum,
    COUNT(DISTINCT person_key) FILTER(WHERE status = 'event') AS event_persons,
    COUNT(DISTINCT person_key) FILTER(WHERE status = 'death') AS death_persons
  FROM work.cohort_repeated_exits
  GROUP BY 1, 2, 3
)
SELECT
  rates_with_variable.cohort,
  rates_with_variable.outcome,
  rates_with_variable.stratum,
  rates_with_variable.persons,
  rates_with_variable.entries,
  rates_with_variable.events,
  rates_with_variable.deaths,
  rates_with_variable.person_years,
  rates_with_variable.rate,
  rates_with_variable.lower,
  rates_with_variable.upper,
  rates_with_variable.design_effect,
  rates_with_variable.variable,
  COALESCE(cohort_repeated_exits_by_stratum.event_persons, rates_with_variable.events) AS event_persons,
  COALESCE(cohort_repeated_exits_by_stratum.death_persons, rates_with_variable.deaths) AS death_persons
FROM rates_with_variable
LEFT OUTER JOIN cohort_repeated_exits_by_stratum
  ON rates_with_variable.cohort = cohort_repeated_exits_by_stratum.cohort
  AND rates_with_variable.outcome = cohort_repeated_exits_by_stratum.outcome
  AND rates_with_variable.stratum = cohort_repeated_exits_by_stratum.stratum
