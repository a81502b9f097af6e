-- work.cohort_plain_strata: view, version 1, compiled from models/cohorts/exports.py
-- The strata of a warehouse that does not list them: they are by sex, region or age group.
-- Reads: cohorts.members, cohorts.rates, cohorts.strata, store.persons
--   entry_key [INT] The entry's number in cohorts.members.
--   stratum [TEXT] The entry's sex, region or age group.

WITH rates_distinct AS (
  SELECT DISTINCT stratum AS band
  FROM cohorts.rates
  WHERE REGEXP_MATCHES(stratum, '^age [0-9]')
),
rates_with_youngest AS (
  SELECT band, CAST(REGEXP_EXTRACT(band, '[0-9]+') AS INT) AS youngest
  FROM rates_distinct
)
SELECT
  members.entry_key,
  UNNEST(
    CAST([
      'sex ' || COALESCE(members.sex, 'unknown'),
      'region ' || COALESCE(persons.region, 'unknown'),
      COALESCE(rates_with_youngest.band, 'age unknown')
    ] AS TEXT[])
  ) AS stratum
FROM cohorts.members
ANTI JOIN cohorts.strata ON members.entry_key = strata.entry_key
INNER JOIN store.persons ON members.person_key = persons.person_key
ASOF LEFT JOIN rates_with_youngest ON members.age >= rates_with_youngest.youngest
