-- work.risk_drugs_values: portable table, version 1, compiled from models/risk/features.py
-- How often each drug group was prescribed or bought during the observation.
-- Reads: store.drugs, work.risk_drug_codes, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   purchases [INT] Prescriptions or purchases during the observation.

WITH t4 AS (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.observation_start,
    risk_instances.observation_end
  FROM work.risk_instances AS risk_instances
)
SELECT
  t14.instance_key,
  t14.item,
  CAST(COUNT(*) AS INT) AS purchases
FROM (
  SELECT
    t13.person_key,
    t13.date,
    t13.item,
    t6.instance_key,
    t6.observation_start,
    t6.observation_end
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t8.person_key,
        t8.date,
        risk_drug_codes.item
      FROM (
        SELECT
          drugs.person_key,
          drugs.date,
          drugs.atc,
          drugs.name,
          COALESCE(drugs.atc, LOWER(drugs.name)) AS drug
        FROM store.drugs AS drugs
      ) AS t8
      INNER JOIN work.risk_drug_codes AS risk_drug_codes
        ON t8.drug = risk_drug_codes.drug
    ) AS t11
    WHERE
      t11.date >= (
        SELECT
          MIN(t5.observation_start) AS "Min(observation_start)"
        FROM t4 AS t5
      )
      AND t11.date < (
        SELECT
          MAX(t5.observation_end) AS "Max(observation_end)"
        FROM t4 AS t5
      )
  ) AS t13
  INNER JOIN t4 AS t6
    ON t13.person_key = t6.person_key
    AND t13.date >= t6.observation_start
    AND t13.date < t6.observation_end
) AS t14
GROUP BY
  1,
  2
