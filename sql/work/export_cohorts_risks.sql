-- work.export_cohorts_risks: view, version 1, compiled from models/cohorts/exports.py
-- The incidence curves, with the days on which to report them.
-- Reads: cohorts.risks, work.export_cohorts_incidence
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
--   report_days [INT[]] The days on which the cohort's risks are reported.

WITH risks_by_cohort AS (
  SELECT cohort, LIST_SORT(ARRAY_AGG(DISTINCT days) FILTER(WHERE days IS NOT NULL)) AS report_days
  FROM cohorts.risks
  GROUP BY 1
)
SELECT
  export_cohorts_incidence.cohort,
  export_cohorts_incidence.outcome,
  export_cohorts_incidence.stratum,
  export_cohorts_incidence.days,
  export_cohorts_incidence.at_risk,
  export_cohorts_incidence.events,
  export_cohorts_incidence.deaths,
  export_cohorts_incidence.censored,
  export_cohorts_incidence.incidence,
  export_cohorts_incidence.lower,
  export_cohorts_incidence.upper,
  export_cohorts_incidence.variable,
  export_cohorts_incidence.persons,
  export_cohorts_incidence.exit_persons,
  export_cohorts_incidence.exit_ways,
  export_cohorts_incidence.is_whole,
  risks_by_cohort.report_days
FROM work.export_cohorts_incidence
INNER JOIN risks_by_cohort ON export_cohorts_incidence.cohort = risks_by_cohort.cohort
