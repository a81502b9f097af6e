-- work.cohort_repeated_exits: view, version 1, compiled from models/cohorts/exports.py
-- The entries behind each rate and curve of the cohorts that a person can enter several times.
-- Reads: cohorts.members, cohorts.outcomes, cohorts.rates, store.persons
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   days [INT] Days from start_date to the event, death or censoring; null where the calendar has no dates.
--   status [TEXT] event, death (without the event) or censored. Where death is the outcome, it is the event.
--   stratum [TEXT] all, or one level of the cohort's strata, such as sex F or age 65-74.

SELECT
  t11.cohort,
  t11.outcome,
  t6.person_key,
  t11.days,
  t11.status,
  UNNEST(
    CAST([
      'all',
      'sex ' || COALESCE(t6.sex, 'unknown'),
      'region ' || COALESCE(t7.region, 'unknown'),
      COALESCE(t13.band, 'age unknown')
    ] AS TEXT[])
  ) AS stratum
FROM (
  SELECT
    *
  FROM cohorts.outcomes AS outcomes
  WHERE
    outcomes.days IS NOT NULL
    AND outcomes.cohort IN (
      SELECT
        rates.cohort
      FROM cohorts.rates AS rates
      WHERE
        rates.entries > rates.persons
    )
) AS t11
INNER JOIN (
  SELECT
    members.entry_key,
    members.person_key,
    members.sex,
    members.age
  FROM cohorts.members AS members
) AS t6
  ON t11.entry_key = t6.entry_key
INNER JOIN (
  SELECT
    persons.person_key,
    persons.region
  FROM store.persons AS persons
) AS t7
  ON t6.person_key = t7.person_key
ASOF LEFT JOIN (
  SELECT
    t8.band,
    CAST(REGEXP_EXTRACT(t8.band, '[0-9]+') AS INT) AS youngest
  FROM (
    SELECT DISTINCT
      rates.stratum AS band
    FROM cohorts.rates AS rates
    WHERE
      REGEXP_MATCHES(rates.stratum, '^age [0-9]')
  ) AS t8
) AS t13
  ON t6.age >= t13.youngest
