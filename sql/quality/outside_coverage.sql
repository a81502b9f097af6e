-- quality.outside_coverage: view, version 1, compiled from models/registry/quality.py
-- Kept rows that are dated before observed_from or after observed_to, by input table.
-- Reads: store.diagnoses, store.drugs, store.labs, store.persons, store.procedures, store.stays
--   source [TEXT] The input table: persons, stays, diagnoses, procedures, labs or drugs.
--   rows [BIGINT] Kept rows dated outside their person's coverage.
--   persons [BIGINT] Persons who have such rows.

SELECT
  t18.source,
  COUNT(*) AS rows,
  COUNT(DISTINCT t18.person_key) AS persons
FROM (
  SELECT
    *
  FROM (
    SELECT
      t16.person_key,
      t16.source,
      t16.day,
      persons.person_id,
      persons.sex,
      persons.birth_date,
      persons.birth_year,
      persons.death_date,
      persons.died,
      persons.age,
      persons.region,
      persons.observed_from,
      persons.observed_to,
      persons.followed_to
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM (
          SELECT
            procedures.person_key,
            'procedures' AS source,
            procedures.date AS day
          FROM store.procedures AS procedures
        ) AS t7
        UNION ALL
        SELECT
          *
        FROM (
          SELECT
            labs.person_key,
            'labs' AS source,
            labs.date AS day
          FROM store.labs AS labs
        ) AS t8
      ) AS t12
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          *
        FROM (
          SELECT
            drugs.person_key,
            'drugs' AS source,
            drugs.date AS day
          FROM store.drugs AS drugs
        ) AS t9
        UNION ALL
        SELECT
          *
        FROM (
          SELECT
            *
          FROM (
            SELECT
              stays.person_key,
              'stays' AS source,
              stays.end_date AS day
            FROM store.stays AS stays
          ) AS t10
          UNION ALL
          SELECT
            *
          FROM (
            SELECT
              diagnoses.person_key,
              'diagnoses' AS source,
              diagnoses.date AS day
            FROM store.diagnoses AS diagnoses
          ) AS t11
        ) AS t13
      ) AS t14
    ) AS t16
    INNER JOIN store.persons AS persons
      ON t16.person_key = persons.person_key
  ) AS t17
  WHERE
    t17.day IS NOT NULL
    AND NOT (
      COALESCE(t17.day BETWEEN t17.observed_from AND t17.observed_to, FALSE)
    )
) AS t18
GROUP BY
  1
