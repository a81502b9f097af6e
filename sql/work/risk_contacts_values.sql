-- work.risk_contacts_values: portable table, version 1, compiled from models/risk/features.py
-- The stays that ended during the observation: all of them as item 0, and each common kind.
-- Reads: store.stays, work.risk_contacts_list, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   stays [INT] Stays that ended during the observation.
--   nights [INT] Nights that those stays lasted.
--   days_since [INT] Days from the latest of them to the observation's end.

WITH t5 AS (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.observation_start,
    risk_instances.observation_end
  FROM work.risk_instances AS risk_instances
)
SELECT
  t17.instance_key,
  t17.item,
  CAST(COUNT(*) AS INT) AS stays,
  CAST(SUM(COALESCE(DATE_DIFF('DAY', t17.start_date, t17.date), 0)) AS INT) AS nights,
  CAST(MIN(DATE_DIFF('DAY', t17.date, t17.observation_end)) AS INT) AS days_since
FROM (
  SELECT
    t16.person_key,
    t16.date,
    t16.start_date,
    t16.item,
    t10.instance_key,
    t10.observation_start,
    t10.observation_end
  FROM (
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          stays.person_key,
          stays.end_date AS date,
          stays.start_date,
          0 AS item
        FROM store.stays AS stays
      ) AS t3
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          t7.person_key,
          t7.date,
          t7.start_date,
          t9.item
        FROM (
          SELECT
            stays.stay_key,
            stays.person_key,
            stays.stay_id,
            stays.start_date,
            stays.end_date AS date,
            stays.sequence,
            stays.kind,
            stays.age,
            stays.died
          FROM store.stays AS stays
        ) AS t7
        INNER JOIN (
          SELECT DISTINCT
            risk_contacts_list.item,
            risk_contacts_list.name,
            risk_contacts_list.detail
          FROM work.risk_contacts_list AS risk_contacts_list
        ) AS t9
          ON t7.kind = t9.name
      ) AS t13
    ) AS t14
    WHERE
      t14.date >= (
        SELECT
          MIN(t8.observation_start) AS "Min(observation_start)"
        FROM t5 AS t8
      )
      AND t14.date < (
        SELECT
          MAX(t8.observation_end) AS "Max(observation_end)"
        FROM t5 AS t8
      )
  ) AS t16
  INNER JOIN t5 AS t10
    ON t16.person_key = t10.person_key
    AND t16.date >= t10.observation_start
    AND t16.date < t10.observation_end
) AS t17
GROUP BY
  1,
  2
