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

WITH rates_with_variable AS (
  SELECT cohort, outcome, stratum, LIST_EXTRACT(STR_SPLIT(stratum, ' '), 1) AS variable, persons
  FROM cohorts.rates
),
cohort_repeated_exits_by_days AS (
  SELECT
    cohort,
    outcome,
    stratum,
    days,
    ARRAY_AGG(person_key) FILTER(WHERE person_key IS NOT NULL) AS exit_persons,
    ARRAY_AGG(CAST(CASE status WHEN 'event' THEN 1 WHEN 'death' THEN 2 ELSE 0 END AS INT)) FILTER(WHERE
      CAST(CASE status WHEN 'event' THEN 1 WHEN 'death' THEN 2 ELSE 0 END AS INT) IS NOT NULL) AS exit_ways
  FROM work.cohort_repeated_exits
  GROUP BY 1, 2, 3, 4
)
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
  rates_with_variable.variable,
  rates_with_variable.persons,
  cohort_repeated_exits_by_days.exit_persons,
  cohort_repeated_exits_by_days.exit_ways,
  incidence.stratum = 'all' AS is_whole
FROM cohorts.incidence
INNER JOIN rates_with_variable
  ON incidence.cohort = rates_with_variable.cohort
  AND incidence.outcome = rates_with_variable.outcome
  AND incidence.stratum = rates_with_variable.stratum
LEFT OUTER JOIN cohort_repeated_exits_by_days
  ON incidence.cohort = cohort_repeated_exits_by_days.cohort
  AND incidence.outcome = cohort_repeated_exits_by_days.outcome
  AND incidence.stratum = cohort_repeated_exits_by_days.stratum
  AND incidence.days = cohort_repeated_exits_by_days.days
