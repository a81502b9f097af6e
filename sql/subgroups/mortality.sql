-- subgroups.mortality: table, version 1, compiled from models/subgroups/outcomes.py
-- Crude deaths per cluster, with or without dates. Descriptive: fatal stays help to make the clusters.
-- Reads: store.persons, store.stays, subgroups.members
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   persons [BIGINT] Persons in the cluster.
--   deaths [BIGINT] Persons known to have died, at any time.
--   hospital_deaths [BIGINT] Persons with a stay that ended in death.
--   hospital_mortality [DOUBLE] hospital_deaths / persons; null where the source does not say how stays ended.

SELECT
  t11.index_code,
  t11.method,
  t11.cluster,
  t11.persons,
  t11.deaths,
  t11.hospital_deaths,
  t11.hospital_deaths / t11.persons AS hospital_mortality
FROM (
  SELECT
    t10.*
    EXCLUDE (stated)
  FROM (
    SELECT
      t9.index_code,
      t9.method,
      t9.cluster,
      t9.persons,
      t9.deaths,
      CASE
        WHEN SUM(t9.stated) OVER (
          PARTITION BY t9.index_code
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) > 0
        THEN t9.hospital_deaths
        ELSE NULL
      END AS hospital_deaths,
      t9.stated
    FROM (
      SELECT
        t8.index_code,
        t8.method,
        t8.cluster,
        COUNT(*) AS persons,
        COUNT(t8.died) FILTER(WHERE
          t8.died) AS deaths,
        COUNT(t8.in_hospital) FILTER(WHERE
          t8.in_hospital) AS hospital_deaths,
        COUNT(t8.in_hospital) AS stated
      FROM (
        SELECT
          members.index_code,
          members.method,
          members.cluster,
          members.person_key,
          members.person_id,
          t5.died,
          t7.person_key AS person_key_right,
          t7.in_hospital
        FROM subgroups.members AS members
        INNER JOIN (
          SELECT
            persons.person_key,
            persons.died
          FROM store.persons AS persons
        ) AS t5
          ON members.person_key = t5.person_key
        LEFT OUTER JOIN (
          SELECT
            stays.person_key,
            BOOL_OR(CAST(stays.died AS BOOLEAN)) AS in_hospital
          FROM store.stays AS stays
          GROUP BY
            1
        ) AS t7
          ON members.person_key = t7.person_key
      ) AS t8
      GROUP BY
        1,
        2,
        3
    ) AS t9
  ) AS t10
) AS t11
