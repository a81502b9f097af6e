-- work.risk_first_values: view, version 1, compiled from models/risk/profile.py
-- The features of each person's first instance, where they have a row. Trends are left out.
-- Reads: work.risk_columns_list, work.risk_columns_values, work.risk_conditions_list, work.risk_conditions_values, work.risk_contacts_list, work.risk_contacts_values, work.risk_demographics_list, work.risk_demographics_values, work.risk_drugs_list, work.risk_drugs_values, work.risk_first_instances, work.risk_labs_list, work.risk_labs_values
--   split [TEXT] train, validation or test. A person is in one only.
--   feature [TEXT] The feature's name.
--   value [DOUBLE] The feature's value.

SELECT
  risk_first_instances.split,
  risk_columns_list.feature,
  CASE risk_columns_list.measure WHEN 'value' THEN CAST(risk_columns_values.value AS DOUBLE) END AS value
FROM work.risk_columns_values
INNER JOIN work.risk_first_instances ON risk_columns_values.instance_key = risk_first_instances.instance_key
INNER JOIN work.risk_columns_list ON risk_columns_values.item = risk_columns_list.item
UNION ALL
SELECT
  risk_first_instances.split,
  risk_labs_list.feature,
  CASE risk_labs_list.measure
    WHEN 'level' THEN CAST(risk_labs_values.level AS DOUBLE)
    WHEN 'count' THEN CAST(risk_labs_values.count AS DOUBLE)
  END AS value
FROM work.risk_labs_values
INNER JOIN work.risk_first_instances ON risk_labs_values.instance_key = risk_first_instances.instance_key
INNER JOIN work.risk_labs_list ON risk_labs_values.item = risk_labs_list.item
UNION ALL
SELECT
  risk_first_instances.split,
  risk_demographics_list.feature,
  CASE risk_demographics_list.measure
    WHEN 'age' THEN CAST(risk_demographics_values.age AS DOUBLE)
    WHEN 'female' THEN CAST(risk_demographics_values.female AS DOUBLE)
    WHEN 'years' THEN CAST(risk_demographics_values.years AS DOUBLE)
  END AS value
FROM work.risk_demographics_values
INNER JOIN work.risk_first_instances
  ON risk_demographics_values.instance_key = risk_first_instances.instance_key
INNER JOIN work.risk_demographics_list ON risk_demographics_values.item = risk_demographics_list.item
UNION ALL
SELECT
  risk_first_instances.split,
  risk_conditions_list.feature,
  CASE risk_conditions_list.measure
    WHEN 'present' THEN CAST(risk_conditions_values.present AS DOUBLE)
  END AS value
FROM work.risk_conditions_values
INNER JOIN work.risk_first_instances
  ON risk_conditions_values.instance_key = risk_first_instances.instance_key
INNER JOIN work.risk_conditions_list ON risk_conditions_values.item = risk_conditions_list.item
UNION ALL
SELECT
  risk_first_instances.split,
  risk_drugs_list.feature,
  CASE risk_drugs_list.measure WHEN 'purchases' THEN CAST(risk_drugs_values.purchases AS DOUBLE) END AS value
FROM work.risk_drugs_values
INNER JOIN work.risk_first_instances ON risk_drugs_values.instance_key = risk_first_instances.instance_key
INNER JOIN work.risk_drugs_list ON risk_drugs_values.item = risk_drugs_list.item
UNION ALL
SELECT
  risk_first_instances.split,
  risk_contacts_list.feature,
  CASE risk_contacts_list.measure
    WHEN 'stays' THEN CAST(risk_contacts_values.stays AS DOUBLE)
    WHEN 'nights' THEN CAST(risk_contacts_values.nights AS DOUBLE)
    WHEN 'days_since' THEN CAST(risk_contacts_values.days_since AS DOUBLE)
  END AS value
FROM work.risk_contacts_values
INNER JOIN work.risk_first_instances ON risk_contacts_values.instance_key = risk_first_instances.instance_key
INNER JOIN work.risk_contacts_list ON risk_contacts_values.item = risk_contacts_list.item
