-- work.export_cohorts_survival: view, version 2, compiled from models/cohorts/exports.py
-- The rows, with the persons behind them.
-- Reads: cohorts.survival, work.cohort_repeated_days
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] all, or one level of the cohort's strata, such as sex F or age 65-74.
--   days [INT] Days since follow-up started.
--   at_risk [BIGINT] Entries still followed and free of the outcome at the start of this day.
--   events [BIGINT] Entries with the outcome after the row before, up to and including this day.
--   censored [BIGINT] Entries whose follow-up ended without the outcome, by death too, over the same days.
--   survival [DOUBLE] Probability of being free of the outcome at the end of this day.
--   lower [DOUBLE] Lower 95% limit of survival.
--   upper [DOUBLE] Upper 95% limit of survival.
--   variable [TEXT] What the stratum is formed by.
--   persons_at_risk [BIGINT] Persons at risk on the day; null where each has one entry.
--   event_persons [BIGINT] Persons with an event, so far where the row is a day's.

WITH survival_with_variable AS (
  SELECT
    cohort,
    outcome,
    stratum,
    days,
    at_risk,
    events,
    censored,
    survival,
    lower,
    upper,
    LIST_EXTRACT(STR_SPLIT(stratum, ' '), 1) AS variable
  FROM cohorts.survival
)
SELECT
  survival_with_variable.cohort,
  survival_with_variable.outcome,
  survival_with_variable.stratum,
  survival_with_variable.days,
  survival_with_variable.at_risk,
  survival_with_variable.events,
  survival_with_variable.censored,
  survival_with_variable.survival,
  survival_with_variable.lower,
  survival_with_variable.upper,
  survival_with_variable.variable,
  cohort_repeated_days.persons_at_risk,
  cohort_repeated_days.event_persons
FROM survival_with_variable
LEFT OUTER JOIN work.cohort_repeated_days
  ON survival_with_variable.cohort = cohort_repeated_days.cohort
  AND survival_with_variable.outcome = cohort_repeated_days.outcome
  AND survival_with_variable.stratum = cohort_repeated_days.stratum
  AND survival_with_variable.days = cohort_repeated_days.days
