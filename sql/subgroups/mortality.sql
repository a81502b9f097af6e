-- subgroups.mortality: table, version 2, compiled from models/subgroups/outcomes.py
-- Crude deaths per cluster, with or without dates. Descriptive: fatal stays help to make the clusters.
-- Reads: store.persons, store.stays, subgroups.members
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   persons [BIGINT] Persons in the cluster.
--   deaths [BIGINT] Persons known to have died, at any time.
--   hospital_deaths [BIGINT] Persons with a stay that ended in death.
--   hospital_mortality [DOUBLE] hospital_deaths / persons; null where the source does not say how stays ended.

WITH stays_by_person AS (
  SELECT person_key, BOOL_OR(CAST(died AS BOOLEAN)) AS in_hospital
  FROM store.stays
  GROUP BY 1
),
members_by_cluster AS (
  SELECT
    members.index_code,
    members.method,
    members.cluster,
    COUNT(*) AS persons,
    COUNT(persons.died) FILTER(WHERE persons.died) AS deaths,
    COUNT(stays_by_person.in_hospital) FILTER(WHERE stays_by_person.in_hospital) AS hospital_deaths,
    COUNT(stays_by_person.in_hospital) AS stated
  FROM subgroups.members
  INNER JOIN store.persons ON members.person_key = persons.person_key
  LEFT OUTER JOIN stays_by_person ON members.person_key = stays_by_person.person_key
  GROUP BY 1, 2, 3
),
members_with_hospital_deaths AS (
  SELECT
    index_code,
    method,
    cluster,
    persons,
    deaths,
    CASE
      WHEN SUM(stated) OVER (PARTITION BY index_code ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) > 0 THEN hospital_deaths
    END AS hospital_deaths,
    stated
  FROM members_by_cluster
),
members_rows AS (
  SELECT members_with_hospital_deaths.* EXCLUDE (stated)
  FROM members_with_hospital_deaths
)
SELECT
  index_code,
  method,
  cluster,
  persons,
  deaths,
  hospital_deaths,
  hospital_deaths / persons AS hospital_mortality
FROM members_rows
