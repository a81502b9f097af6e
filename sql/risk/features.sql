-- risk.features: view, version 2, compiled from models/risk/features.py
-- The features of each instance. Where there is no row, the value is that of absent in risk.feature_list.
-- Reads: work.risk_columns_list, work.risk_columns_values, work.risk_conditions_list, work.risk_conditions_values, work.risk_contacts_list, work.risk_contacts_values, work.risk_demographics_list, work.risk_demographics_values, work.risk_drugs_list, work.risk_drugs_values, work.risk_instances, work.risk_labs_list, work.risk_labs_values
--   person_id [TEXT] The person's id, exactly as given.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   feature [TEXT] The feature's name.
--   value [REAL] The feature's value.

WITH risk_columns_values_combined AS (
  SELECT
    risk_columns_values.instance_key,
    risk_columns_list.feature,
    CASE risk_columns_list.measure WHEN 'value' THEN risk_columns_values.value END AS value
  FROM work.risk_columns_values
  INNER JOIN work.risk_columns_list ON risk_columns_values.item = risk_columns_list.item
  UNION ALL
  SELECT
    risk_labs_values.instance_key,
    risk_labs_list.feature,
    CASE risk_labs_list.measure
      WHEN 'level' THEN risk_labs_values.level
      WHEN 'trend' THEN risk_labs_values.trend
      WHEN 'count' THEN CAST(risk_labs_values.count AS REAL)
    END AS value
  FROM work.risk_labs_values
  INNER JOIN work.risk_labs_list ON risk_labs_values.item = risk_labs_list.item
  UNION ALL
  SELECT
    risk_demographics_values.instance_key,
    risk_demographics_list.feature,
    CASE risk_demographics_list.measure
      WHEN 'age' THEN CAST(risk_demographics_values.age AS REAL)
      WHEN 'female' THEN CAST(risk_demographics_values.female AS REAL)
      WHEN 'years' THEN risk_demographics_values.years
    END AS value
  FROM work.risk_demographics_values
  INNER JOIN work.risk_demographics_list ON risk_demographics_values.item = risk_demographics_list.item
  UNION ALL
  SELECT
    risk_conditions_values.instance_key,
    risk_conditions_list.feature,
    CASE risk_conditions_list.measure
      WHEN 'present' THEN CAST(risk_conditions_values.present AS REAL)
    END AS value
  FROM work.risk_conditions_values
  INNER JOIN work.risk_conditions_list ON risk_conditions_values.item = risk_conditions_list.item
  UNION ALL
  SELECT
    risk_drugs_values.instance_key,
    risk_drugs_list.feature,
    CASE risk_drugs_list.measure WHEN 'purchases' THEN CAST(risk_drugs_values.purchases AS REAL) END AS value
  FROM work.risk_drugs_values
  INNER JOIN work.risk_drugs_list ON risk_drugs_values.item = risk_drugs_list.item
  UNION ALL
  SELECT
    risk_contacts_values.instance_key,
    risk_contacts_list.feature,
    CASE risk_contacts_list.measure
      WHEN 'stays' THEN CAST(risk_contacts_values.stays AS REAL)
      WHEN 'nights' THEN CAST(risk_contacts_values.nights AS REAL)
      WHEN 'days_since' THEN CAST(risk_contacts_values.days_since AS REAL)
    END AS value
  FROM work.risk_contacts_values
  INNER JOIN work.risk_contacts_list ON risk_contacts_values.item = risk_contacts_list.item
)
SELECT
  risk_instances.person_id,
  risk_instances.observation_end,
  risk_columns_values_combined.feature,
  risk_columns_values_combined.value
FROM risk_columns_values_combined
INNER JOIN work.risk_instances ON risk_columns_values_combined.instance_key = risk_instances.instance_key
WHERE risk_columns_values_combined.value IS NOT NULL
