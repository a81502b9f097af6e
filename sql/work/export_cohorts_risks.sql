-- work.export_cohorts_risks: view, version 1, compiled from models/cohorts/exports.py
-- The rows, with the persons behind them.
-- Reads: cohorts.risks, cohorts.strata, work.cohort_repeated_days
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] The entry's sex, region or age group.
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

WITH strata_distinct AS (
  SELECT DISTINCT cohort, stratum, variable
  FROM cohorts.strata
),
risks_with_variable AS (
  SELECT
    risks.cohort,
    risks.outcome,
    risks.stratum,
    risks.days,
    risks.at_risk,
    risks.events,
    risks.deaths,
    risks.censored,
    risks.incidence,
    risks.lower,
    risks.upper,
    COALESCE(strata_distinct.variable, LIST_EXTRACT(STR_SPLIT(risks.stratum, ' '), 1)) AS variable
  FROM cohorts.risks
  LEFT OUTER JOIN strata_distinct
    ON risks.cohort = strata_distinct.cohort AND risks.stratum = strata_distinct.stratum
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
