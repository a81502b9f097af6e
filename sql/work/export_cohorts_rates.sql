-- work.export_cohorts_rates: view, version 1, compiled from models/cohorts/exports.py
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
--   event_persons [BIGINT] Persons with an event, where a person can enter several times.
--   death_persons [BIGINT] Persons who die before one, where a person can enter several times.

SELECT
  t4.cohort,
  t4.outcome,
  t4.stratum,
  t4.persons,
  t4.entries,
  t4.events,
  t4.deaths,
  t4.person_years,
  t4.rate,
  t4.lower,
  t4.upper,
  t4.variable,
  t5.event_persons,
  t5.death_persons
FROM (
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
    LIST_EXTRACT(STR_SPLIT(rates.stratum, ' '), 1) AS variable
  FROM cohorts.rates AS rates
) AS t4
LEFT OUTER JOIN (
  SELECT
    cohort_repeated_exits.cohort,
    cohort_repeated_exits.outcome,
    cohort_repeated_exits.stratum,
    COUNT(DISTINCT cohort_repeated_exits.person_key) FILTER(WHERE
      cohort_repeated_exits.status = 'event') AS event_persons,
    COUNT(DISTINCT cohort_repeated_exits.person_key) FILTER(WHERE
      cohort_repeated_exits.status = 'death') AS death_persons
  FROM work.cohort_repeated_exits AS cohort_repeated_exits
  GROUP BY
    1,
    2,
    3
) AS t5
  ON t4.cohort = t5.cohort
  AND t4.outcome = t5.outcome
  AND t4.stratum = t5.stratum
