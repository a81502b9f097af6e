-- work.risk_drugs_values: portable table, version 2, compiled from models/risk/features.py
-- How often each drug group was prescribed or bought during the observation.
-- Reads: store.drugs, work.risk_drug_codes, work.risk_instances
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   item [INT] The number of what is measured, within its family.
--   purchases [INT] Prescriptions or purchases during the observation.

WITH risk_instances_rows AS (
  SELECT instance_key, person_key, observation_start, observation_end
  FROM work.risk_instances
),
drugs_with_drug AS (
  SELECT person_key, date, COALESCE(atc, LOWER(name)) AS drug
  FROM store.drugs
),
drugs_joined AS (
  SELECT drugs_with_drug.person_key, drugs_with_drug.date, risk_drug_codes.item
  FROM drugs_with_drug
  INNER JOIN work.risk_drug_codes ON drugs_with_drug.drug = risk_drug_codes.drug
),
drugs_filtered AS (
  SELECT *
  FROM drugs_joined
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
SELECT risk_instances_rows.instance_key, drugs_filtered.item, CAST(COUNT(*) AS INT) AS purchases
FROM drugs_filtered
INNER JOIN risk_instances_rows
  ON drugs_filtered.person_key = risk_instances_rows.person_key
  AND drugs_filtered.date >= risk_instances_rows.observation_start
  AND drugs_filtered.date < risk_instances_rows.observation_end
GROUP BY 1, 2
