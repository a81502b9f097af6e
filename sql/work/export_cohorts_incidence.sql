-- work.export_cohorts_incidence: view, version 1, compiled from models/cohorts/exports.py
-- The curves, with the persons behind them.
-- Reads: cohorts.incidence, cohorts.rates, work.cohort_repeated_exits
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] all, or one level of the cohort's strata, such as sex F or age 65-74.
--   days [INT] Days from start_date to the event, death or censoring; null where the calendar has no dates.
--   at_risk [BIGINT] Entries still followed and free of the outcome at the start of this day.
--   events [BIGINT] Entries that ended in the outcome.
--   deaths [BIGINT] Entries that ended in death without the outcome.
--   censored [BIGINT] Entries whose follow-up ended with neither, over the same days.
--   incidence [DOUBLE] Probability of the outcome by the end of this day, with death competing (Aalen-Johansen).
--   lower [DOUBLE] Lower exact Poisson 95% limit of rate.
--   upper [DOUBLE] Upper exact Poisson 95% limit of rate.
--   variable [TEXT] What the stratum is formed by.
--   persons [BIGINT] Persons followed.
--   exit_persons [INT[]] Who leaves on the day, where a person can enter several times.
--   exit_ways [INT[]] How each of them leaves: 0 censored, 1 by the event, 2 by a competing death.
--   is_whole [BOOLEAN] Whether the other strata add up to this one.

SELECT
  incidence.cohort,
  incidence.outcome,
  incidence.stratum,
  incidence.days,
  incidence.at_risk,
  incidence.events,
  incidence.deaths,
  incidence.censored,
  incidence.incidence,
  incidence.lower,
  incidence.upper,
  t5.variable,
  t5.persons,
  t7.exit_persons,
  t7.exit_ways,
  incidence.stratum = 'all' AS is_whole
FROM cohorts.incidence AS incidence
INNER JOIN (
  SELECT
    rates.cohort,
    rates.outcome,
    rates.stratum,
    LIST_EXTRACT(STR_SPLIT(rates.stratum, ' '), 1) AS variable,
    rates.persons
  FROM cohorts.rates AS rates
) AS t5
  ON incidence.cohort = t5.cohort
  AND incidence.outcome = t5.outcome
  AND incidence.stratum = t5.stratum
LEFT OUTER JOIN (
  SELECT
    cohort_repeated_exits.cohort,
    cohort_repeated_exits.outcome,
    cohort_repeated_exits.stratum,
    cohort_repeated_exits.days,
    ARRAY_AGG(cohort_repeated_exits.person_key) FILTER(WHERE
      cohort_repeated_exits.person_key IS NOT NULL) AS exit_persons,
    ARRAY_AGG(
      CAST(CASE cohort_repeated_exits.status WHEN 'event' THEN 1 WHEN 'death' THEN 2 ELSE 0 END AS INT)
    ) FILTER(WHERE
      CAST(CASE cohort_repeated_exits.status WHEN 'event' THEN 1 WHEN 'death' THEN 2 ELSE 0 END AS INT) IS NOT NULL) AS exit_ways
  FROM work.cohort_repeated_exits AS cohort_repeated_exits
  GROUP BY
    1,
    2,
    3,
    4
) AS t7
  ON incidence.cohort = t7.cohort
  AND incidence.outcome = t7.outcome
  AND incidence.stratum = t7.stratum
  AND incidence.days = t7.days
