-- work.risk_contacts_values: portable table, version 2, compiled from models/risk/features.py
-- The stays that ended during the observation: all of them as item 0, and each common kind.
-- Reads: store.stays, work.risk_contacts_list, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   stays [INT] Stays that ended during the observation.
--   nights [INT] Nights that those stays lasted.
--   days_since [INT] Days from the latest of them to the observation's end.

WITH risk_instances_rows AS (
  SELECT instance_key, person_key, observation_start, observation_end
  FROM work.risk_instances
),
risk_contacts_list_distinct AS (
  SELECT DISTINCT item, name, detail
  FROM work.risk_contacts_list
),
stays_combined AS (
  SELECT person_key, end_date AS date, start_date, 0 AS item
  FROM store.stays
  UNION ALL
  SELECT stays.person_key, stays.end_date AS date, stays.start_date, risk_contacts_list_distinct.item
  FROM store.stays
  INNER JOIN risk_contacts_list_distinct ON stays.kind = risk_contacts_list_distinct.name
),
stays_filtered AS (
  SELECT *
  FROM stays_combined
  WHERE
    date >= (
      SELECT MIN(observation_start) AS "Min(observation_start)"
      FROM risk_instances_rows
    )
    AND date < (
      SELECT MAX(observation_end) AS "Max(observation_end)"
      FROM risk_instances_rows
    )
)
SELECT
  risk_instances_rows.instance_key,
  stays_filtered.item,
  CAST(COUNT(*) AS INT) AS stays,
  CAST(SUM(COALESCE(DATE_DIFF('DAY', stays_filtered.start_date, stays_filtered.date), 0)) AS INT) AS nights,
  CAST(MIN(DATE_DIFF('DAY', stays_filtered.date, risk_instances_rows.observation_end)) AS INT) AS days_since
FROM stays_filtered
INNER JOIN risk_instances_rows
  ON stays_filtered.person_key = risk_instances_rows.person_key
  AND stays_filtered.date >= risk_instances_rows.observation_start
  AND stays_filtered.date < risk_instances_rows.observation_end
GROUP BY 1, 2
