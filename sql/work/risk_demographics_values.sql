-- work.risk_demographics_values: portable table, version 2, compiled from models/risk/features.py
-- Age, sex and duration. Without a day or year of birth, age comes from the ages given at earlier stays.
-- Reads: store.persons, store.stays, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   age [INT] Age in completed years at the observation's end.
--   female [INT] 1 for a woman and 0 for a man.
--   years [REAL] Years since the first sign of diabetes, or since the first cohort entry.

WITH risk_instances_joined AS (
  SELECT risk_instances.instance_key, risk_instances.person_key, risk_instances.observation_end
  FROM work.risk_instances
  INNER JOIN store.persons ON risk_instances.person_key = persons.person_key
  WHERE persons.birth_date IS NULL
),
stays_by_instance AS (
  SELECT
    risk_instances_joined.instance_key,
    MAX(
      stays.age + (
        EXTRACT(year FROM risk_instances_joined.observation_end) - EXTRACT(year FROM stays.end_date) - CAST(EXTRACT(month FROM risk_instances_joined.observation_end) * 100 + EXTRACT(day FROM risk_instances_joined.observation_end) < EXTRACT(month FROM stays.end_date) * 100 + EXTRACT(day FROM stays.end_date) AS INT)
      )
    ) AS stay_age
  FROM store.stays
  INNER JOIN risk_instances_joined
    ON stays.person_key = risk_instances_joined.person_key
    AND stays.end_date < risk_instances_joined.observation_end
  GROUP BY 1
)
SELECT
  risk_instances.instance_key,
  0 AS item,
  CAST(COALESCE(
    EXTRACT(year FROM risk_instances.observation_end) - EXTRACT(year FROM persons.birth_date) - CAST(EXTRACT(month FROM risk_instances.observation_end) * 100 + EXTRACT(day FROM risk_instances.observation_end) < EXTRACT(month FROM persons.birth_date) * 100 + EXTRACT(day FROM persons.birth_date) AS INT),
    stays_by_instance.stay_age
  ) AS INT) AS age,
  CAST(persons.sex = 'F' AS INT) AS female,
  CAST(CAST(DATE_DIFF('DAY', risk_instances.since, risk_instances.observation_end) AS DOUBLE) / 365.25 AS REAL) AS years
FROM work.risk_instances
INNER JOIN store.persons ON risk_instances.person_key = persons.person_key
LEFT OUTER JOIN stays_by_instance ON risk_instances.instance_key = stays_by_instance.instance_key
