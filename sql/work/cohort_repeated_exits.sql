-- work.cohort_repeated_exits: view, version 1, compiled from models/cohorts/exports.py
-- The entries behind each rate and curve of the cohorts that a person can enter several times.
-- Reads: cohorts.members, cohorts.outcomes, cohorts.rates, store.persons
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   days [INT] Days from start_date to the event, death or censoring; null where the calendar has no dates.
--   status [TEXT] event, death (without the event) or censored. Where death is the outcome, it is the event.
--   stratum [TEXT] all, or one level of the cohort's strata, such as sex F or age 65-74.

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
rates_distinct AS (
  SELECT DISTINCT stratum AS band
  FROM cohorts.rates
  WHERE REGEXP_MATCHES(stratum, '^age [0-9]')
),
rates_with_youngest AS (
  SELECT band, CAST(REGEXP_EXTRACT(band, '[0-9]+') AS INT) AS youngest
  FROM rates_distinct
)
SELECT
  outcomes_filtered.cohort,
  outcomes_filtered.outcome,
  members.person_key,
  outcomes_filtered.days,
  outcomes_filtered.status,
  UNNEST(
    CAST([
      'all',
      'sex ' || COALESCE(members.sex, 'unknown'),
      'region ' || COALESCE(persons.region, 'unknown'),
      COALESCE(rates_with_youngest.band, 'age unknown')
    ] AS TEXT[])
  ) AS stratum
FROM outcomes_filtered
INNER JOIN cohorts.members ON outcomes_filtered.entry_key = members.entry_key
INNER JOIN store.persons ON members.person_key = persons.person_key
ASOF LEFT JOIN rates_with_youngest ON members.age >= rates_with_youngest.youngest
