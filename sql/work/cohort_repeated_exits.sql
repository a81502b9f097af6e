-- work.cohort_repeated_exits: view, version 1, compiled from models/cohorts/exports.py
-- The entries behind each rate and curve of the cohorts that a person can enter several times.
-- Reads: cohorts.members, cohorts.outcomes, cohorts.rates, cohorts.strata, work.cohort_plain_strata
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   person_key [INT] The person's number in this build. Not stable.
--   days [INT] Days from start_date to the event, death or censoring; null where the calendar has no dates.
--   status [TEXT] event, death (without the event) or censored. Where death is the outcome, it is the event.
--   stratum [TEXT] The entry's sex, region or age group.

WITH outcomes_filtered AS (
  SELECT *
  FROM cohorts.outcomes
  WHERE
    days IS NOT NULL
    AND cohort IN (
      SELECT cohort
      FROM cohorts.rates
      WHERE entries > persons
    )
),
cohort_plain_strata_combined AS (
  SELECT *
  FROM work.cohort_plain_strata
  UNION ALL
  SELECT entry_key, 'all' AS stratum
  FROM cohorts.members
  UNION ALL
  SELECT entry_key, stratum
  FROM cohorts.strata
)
SELECT
  outcomes_filtered.cohort,
  outcomes_filtered.outcome,
  members.person_key,
  outcomes_filtered.days,
  outcomes_filtered.status,
  cohort_plain_strata_combined.stratum
FROM outcomes_filtered
INNER JOIN cohorts.members ON outcomes_filtered.entry_key = members.entry_key
INNER JOIN cohort_plain_strata_combined
  ON outcomes_filtered.entry_key = cohort_plain_strata_combined.entry_key
