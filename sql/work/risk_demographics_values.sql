-- work.risk_demographics_values: portable table, version 1, compiled from models/risk_features.py
-- Age, sex and duration. Without a day or year of birth, age comes from the ages given at earlier stays.
-- Reads: store.persons, store.stays, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   age [INT] Age in completed years at the observation's end.
--   female [INT] 1 for a woman and 0 for a man.
--   years [REAL] Years since the first sign of diabetes, or since the first cohort entry.

SELECT
  risk_instances.instance_key,
  0 AS item,
  CAST(COALESCE(
    (
      EXTRACT(year FROM risk_instances.observation_end) - EXTRACT(year FROM t6.birth_date)
    ) - CAST((
      (
        EXTRACT(month FROM risk_instances.observation_end) * 100
      ) + EXTRACT(day FROM risk_instances.observation_end)
    ) < (
      (
        EXTRACT(month FROM t6.birth_date) * 100
      ) + EXTRACT(day FROM t6.birth_date)
    ) AS INT),
    t13.stay_age
  ) AS INT) AS age,
  CAST(t6.sex = 'F' AS INT) AS female,
  CAST(CAST(DATE_DIFF('DAY', risk_instances.since, risk_instances.observation_end) AS DOUBLE) / 365.25 AS REAL) AS years
FROM work.risk_instances AS risk_instances
INNER JOIN (
  SELECT
    persons.person_key,
    persons.sex,
    persons.birth_date
  FROM store.persons AS persons
) AS t6
  ON risk_instances.person_key = t6.person_key
LEFT OUTER JOIN (
  SELECT
    t11.instance_key,
    MAX(
      t11.age + (
        (
          EXTRACT(year FROM t11.observation_end) - EXTRACT(year FROM t11.date)
        ) - CAST((
          (
            EXTRACT(month FROM t11.observation_end) * 100
          ) + EXTRACT(day FROM t11.observation_end)
        ) < (
          (
            EXTRACT(month FROM t11.date) * 100
          ) + EXTRACT(day FROM t11.date)
        ) AS INT)
      )
    ) AS stay_age
  FROM (
    SELECT
      t7.person_key,
      t7.date,
      t7.age,
      t10.instance_key,
      t10.person_key AS person_key_right,
      t10.observation_end
    FROM (
      SELECT
        stays.person_key,
        stays.end_date AS date,
        stays.age
      FROM store.stays AS stays
    ) AS t7
    INNER JOIN (
      SELECT
        t8.instance_key,
        t8.person_key,
        t8.observation_end
      FROM (
        SELECT
          risk_instances.instance_key,
          risk_instances.person_key,
          risk_instances.person_id,
          risk_instances.number,
          risk_instances.observation_start,
          risk_instances.observation_end,
          risk_instances.target_start,
          risk_instances.target_end,
          risk_instances.since,
          risk_instances.covered,
          risk_instances.followed,
          t6.sex,
          t6.birth_date
        FROM work.risk_instances AS risk_instances
        INNER JOIN (
          SELECT
            persons.person_key,
            persons.sex,
            persons.birth_date
          FROM store.persons AS persons
        ) AS t6
          ON risk_instances.person_key = t6.person_key
      ) AS t8
      WHERE
        t8.birth_date IS NULL
    ) AS t10
      ON t7.person_key = t10.person_key AND t7.date < t10.observation_end
  ) AS t11
  GROUP BY
    1
) AS t13
  ON risk_instances.instance_key = t13.instance_key
