-- work.export_cohorts_survival: view, version 1, compiled from models/cohorts/exports.py
-- The curves, with the persons behind them.
-- Reads: cohorts.rates, cohorts.survival, work.cohort_repeated_exits
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] all, or one level of the cohort's strata, such as sex F or age 65-74.
--   days [INT] Days from start_date to the event, death or censoring; null where the calendar has no dates.
--   at_risk [BIGINT] Entries still followed and free of the outcome at the start of this day.
--   events [BIGINT] Entries with the outcome after the row before, up to and including this day.
--   censored [BIGINT] Entries whose follow-up ended without the outcome, by death too, over the same days.
--   survival [DOUBLE] Probability of being free of the outcome at the end of this day.
--   lower [DOUBLE] Lower 95% limit of survival.
--   upper [DOUBLE] Upper 95% limit of survival.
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
    ARRAY_AGG(CAST(CASE status WHEN 'event' THEN 1 WHEN 'death' THEN 0 ELSE 0 END AS INT)) FILTER(WHERE
      CAST(CASE status WHEN 'event' THEN 1 WHEN 'death' THEN 0 ELSE 0 END AS INT) IS NOT NULL) AS exit_ways
  FROM work.cohort_repeated_exits
  GROUP BY 1, 2, 3, 4
)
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
  rates_with_variable.variable,
  rates_with_variable.persons,
  cohort_repeated_exits_by_days.exit_persons,
  cohort_repeated_exits_by_days.exit_ways,
  survival.stratum = 'all' AS is_whole
FROM cohorts.survival
INNER JOIN rates_with_variable
  ON survival.cohort = rates_with_variable.cohort
  AND survival.outcome = rates_with_variable.outcome
  AND survival.stratum = rates_with_variable.stratum
LEFT OUTER JOIN cohort_repeated_exits_by_days
  ON survival.cohort = cohort_repeated_exits_by_days.cohort
  AND survival.outcome = cohort_repeated_exits_by_days.outcome
  AND survival.stratum = cohort_repeated_exits_by_days.stratum
  AND survival.days = cohort_repeated_exits_by_days.days
