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
  t5.variable,
  t5.persons,
  t7.exit_persons,
  t7.exit_ways,
  survival.stratum = 'all' AS is_whole
FROM cohorts.survival AS survival
INNER JOIN (
  SELECT
    rates.cohort,
    rates.outcome,
    rates.stratum,
    LIST_EXTRACT(STR_SPLIT(rates.stratum, ' '), 1) AS variable,
    rates.persons
  FROM cohorts.rates AS rates
) AS t5
  ON survival.cohort = t5.cohort
  AND survival.outcome = t5.outcome
  AND survival.stratum = t5.stratum
LEFT OUTER JOIN (
  SELECT
    cohort_repeated_exits.cohort,
    cohort_repeated_exits.outcome,
    cohort_repeated_exits.stratum,
    cohort_repeated_exits.days,
    ARRAY_AGG(cohort_repeated_exits.person_key) FILTER(WHERE
      cohort_repeated_exits.person_key IS NOT NULL) AS exit_persons,
    ARRAY_AGG(
      CAST(CASE cohort_repeated_exits.status WHEN 'event' THEN 1 WHEN 'death' THEN 0 ELSE 0 END AS INT)
    ) FILTER(WHERE
      CAST(CASE cohort_repeated_exits.status WHEN 'event' THEN 1 WHEN 'death' THEN 0 ELSE 0 END AS INT) IS NOT NULL) AS exit_ways
  FROM work.cohort_repeated_exits AS cohort_repeated_exits
  GROUP BY
    1,
    2,
    3,
    4
) AS t7
  ON survival.cohort = t7.cohort
  AND survival.outcome = t7.outcome
  AND survival.stratum = t7.stratum
  AND survival.days = t7.days
