-- work.export_cohorts_rates: view, version 2, compiled from models/cohorts/exports.py
-- The rates, with the persons behind their events and deaths.
-- Reads: cohorts.rates, work.cohort_repeated_exits
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] all, or one level of the cohort's strata, such as sex F or age 65-74.
--   persons [BIGINT] Persons followed.
--   entries [BIGINT] Entries followed.
--   events [BIGINT] Entries that ended in the outcome.
--   deaths [BIGINT] Entries that ended in death without the outcome.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days.
--   rate [DOUBLE] Events per person-year; null with no time at risk.
--   lower [DOUBLE] Lower exact Poisson 95% limit of rate.
--   upper [DOUBLE] Upper exact Poisson 95% limit of rate.
--   variable [TEXT] What the stratum is formed by.
--   event_persons [BIGINT] Persons with an event, so far where the row is a day's.
--   death_persons [BIGINT] Persons who die before one.

WITH rates_with_variable AS (
  SELECT
    cohort,
    outcome,
    stratum,
    persons,
    entries,
    events,
    deaths,
    person_years,
    rate,
    lower,
    upper,
    LIST_EXTRACT(STR_SPLIT(stratum, ' '), 1) AS variable
  FROM cohorts.rates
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
  rates_with_variable.variable,
  COALESCE(cohort_repeated_exits_by_stratum.event_persons, rates_with_variable.events) AS event_persons,
  COALESCE(cohort_repeated_exits_by_stratum.death_persons, rates_with_variable.deaths) AS death_persons
FROM rates_with_variable
LEFT OUTER JOIN cohort_repeated_exits_by_stratum
  ON rates_with_variable.cohort = cohort_repeated_exits_by_stratum.cohort
  AND rates_with_variable.outcome = cohort_repeated_exits_by_stratum.outcome
  AND rates_with_variable.stratum = cohort_repeated_exits_by_stratum.stratum
