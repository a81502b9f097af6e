-- work.risk_demographics_values: portable table, version 1, compiled from models/risk/features.py
-- Age, sex and duration. Without a day or year of birth, age comes from the ages given at earlier stays.
-- Reads: store.persons, store.stays, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   age [INT] Age in completed years at the observation's end.
--   female [INT] 1 for a woman and 0 for a man.
--   years [REAL] Years since the first sign of diabetes, or since the first cohort entry.

SELECT
  t6.instance_key,
  0 AS item,
  CAST(COALESCE(
    (
      EXTRACT(year FROM t6.observation_end) - EXTRACT(year FROM t7.birth_date)
    ) - CAST((
      (
        EXTRACT(month FROM t6.observation_end) * 100
      ) + EXTRACT(day FROM t6.observation_end)
    ) < (
      (
        EXTRACT(month FROM t7.birth_date) * 100
      ) + EXTRACT(day FROM t7.birth_date)
    ) AS INT),
    t14.stay_age
  ) AS INT) AS age,
  CAST(t7.sex = 'F' AS INT) AS female,
  CAST(CAST(DATE_DIFF('DAY', t6.since, t6.observation_end) AS DOUBLE) / 365.25 AS REAL) AS years
FROM (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.observation_end,
    risk_instances.since
  FROM work.risk_instances AS risk_instances
) AS t6
INNER JOIN (
  SELECT
    persons.person_key,
    persons.sex,
    persons.birth_date
  FROM store.persons AS persons
) AS t7
  ON t6.person_key = t7.person_key
LEFT OUTER JOIN (
  SELECT
    t12.instance_key,
    MAX(
      t12.age + (
        (
          EXTRACT(year FROM t12.observation_end) - EXTRACT(year FROM t12.date)
        ) - CAST((
          (
            EXTRACT(month FROM t12.observation_end) * 100
          ) + EXTRACT(day FROM t12.observation_end)
        ) < (
          (
            EXTRACT(month FROM t12.date) * 100
          ) + EXTRACT(day FROM t12.date)
        ) AS INT)
      )
    ) AS stay_age
  FROM (
    SELECT
      t8.person_key,
      t8.date,
      t8.age,
      t11.instance_key,
      t11.person_key AS person_key_right,
      t11.observation_end
    FROM (
      SELECT
        stays.person_key,
        stays.end_date AS date,
        stays.age
      FROM store.stays AS stays
    ) AS t8
    INNER JOIN (
      SELECT
        t9.instance_key,
        t9.person_key,
        t9.observation_end
      FROM (
        SELECT
          t6.instance_key,
          t6.person_key,
          t6.observation_end,
          t6.since,
          t7.sex,
          t7.birth_date
        FROM (
          SELECT
            risk_instances.instance_key,
            risk_instances.person_key,
            risk_instances.observation_end,
            risk_instances.since
          FROM work.risk_instances AS risk_instances
        ) AS t6
        INNER JOIN (
          SELECT
            persons.person_key,
            persons.sex,
            persons.birth_date
          FROM store.persons AS persons
        ) AS t7
          ON t6.person_key = t7.person_key
      ) AS t9
      WHERE
        t9.birth_date IS NULL
    ) AS t11
      ON t8.person_key = t11.person_key AND t8.date < t11.observation_end
  ) AS t12
  GROUP BY
    1
) AS t14
  ON t6.instance_key = t14.instance_key
