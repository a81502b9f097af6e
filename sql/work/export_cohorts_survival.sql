-- work.export_cohorts_survival: view, version 1, compiled from models/cohorts/exports.py
-- The rows, with the persons behind them.
-- Reads: cohorts.strata, cohorts.survival, work.cohort_repeated_days
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] The entry's sex, region or age group.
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

WITH strata_distinct AS (
  SELECT DISTINCT cohort, stratum, variable
  FROM cohorts.strata
),
survival_with_variable AS (
  SELECT
    survival.cohort,
    survival.outcome,
    survival.stratum,
    survival.days,
    survival.at_risk,
    survival.events,
    survival.censored,
    survival.survival,
    survival.lower,
    survival.upper,
    COALESCE(strata_distinct.variable, LIST_EXTRACT(STR_SPLIT(survival.stratum, ' '), 1)) AS variable
  FROM cohorts.survival
  LEFT OUTER JOIN strata_distinct
    ON survival.cohort = strata_distinct.cohort
    AND survival.stratum = strata_distinct.stratum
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
