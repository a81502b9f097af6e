-- work.export_cohorts_risks: view, version 2, compiled from models/cohorts/exports.py
-- The rows, with the persons behind them.
-- Reads: cohorts.risks, work.cohort_repeated_days
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] all, or one level of the cohort's strata, such as sex F or age 65-74.
--   days [INT] Days since follow-up started.
--   at_risk [BIGINT] Entries still followed and free of the outcome at the start of this day.
--   events [BIGINT] Entries with the outcome after the row before, up to and including this day.
--   deaths [BIGINT] Entries that ended in death without the outcome, over the same days.
--   censored [BIGINT] Entries whose follow-up ended with neither, over the same days.
--   incidence [DOUBLE] Probability of the outcome by the end of this day, with death competing (Aalen-Johansen).
--   lower [DOUBLE] Lower 95% limit of incidence.
--   upper [DOUBLE] Upper 95% limit of incidence.
--   variable [TEXT] What the stratum is formed by.
--   persons_at_risk [BIGINT] Persons at risk on the day; null where each has one entry.
--   event_persons [BIGINT] Persons with an event, so far where the row is a day's.

WITH risks_with_variable AS (
  SELECT
    cohort,
    outcome,
    stratum,
    days,
    at_risk,
    events,
    deaths,
    censored,
    incidence,
    lower,
    upper,
    LIST_EXTRACT(STR_SPLIT(stratum, ' '), 1) AS variable
  FROM cohorts.risks
)
SELECT
  risks_with_variable.cohort,
  risks_with_variable.outcome,
  risks_with_variable.stratum,
  risks_with_variable.days,
  risks_with_variable.at_risk,
  risks_with_variable.events,
  risks_with_variable.deaths,
  risks_with_variable.censored,
  risks_with_variable.incidence,
  risks_with_variable.lower,
  risks_with_variable.upper,
  risks_with_variable.variable,
  cohort_repeated_days.persons_at_risk,
  cohort_repeated_days.event_persons
FROM risks_with_variable
LEFT OUTER JOIN work.cohort_repeated_days
  ON risks_with_variable.cohort = cohort_repeated_days.cohort
  AND risks_with_variable.outcome = cohort_repeated_days.outcome
  AND risks_with_variable.stratum = cohort_repeated_days.stratum
  AND risks_with_variable.days = cohort_repeated_days.days
