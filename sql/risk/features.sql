-- risk.features: view, version 1, compiled from models/risk/features.py
-- The features of each instance. Where there is no row, the value is that of absent in risk.feature_list.
-- Reads: work.risk_columns_list, work.risk_columns_values, work.risk_conditions_list, work.risk_conditions_values, work.risk_contacts_list, work.risk_contacts_values, work.risk_demographics_list, work.risk_demographics_values, work.risk_drugs_list, work.risk_drugs_values, work.risk_instances, work.risk_labs_list, work.risk_labs_values
--   person_id [TEXT] The person's id, exactly as given.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   feature [TEXT] The feature's name.
--   value [REAL] The feature's value.

SELECT
  t38.person_id,
  t38.observation_end,
  t38.feature,
  t38.value
FROM (
  SELECT
    t37.instance_key,
    t37.feature,
    t37.value,
    risk_instances.person_key,
    risk_instances.person_id,
    risk_instances.number,
    risk_instances.observation_start,
    risk_instances.observation_end,
    risk_instances.target_start,
    risk_instances.target_end,
    risk_instances.since,
    risk_instances.covered,
    risk_instances.followed
  FROM (
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          risk_columns_values.instance_key,
          risk_columns_list.feature,
          CASE risk_columns_list.measure WHEN 'value' THEN risk_columns_values.value ELSE NULL END AS value
        FROM work.risk_columns_values AS risk_columns_values
        INNER JOIN work.risk_columns_list AS risk_columns_list
          ON risk_columns_values.item = risk_columns_list.item
      ) AS t26
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          risk_labs_values.instance_key,
          risk_labs_list.feature,
          CASE risk_labs_list.measure
            WHEN 'level'
            THEN risk_labs_values.level
            WHEN 'trend'
            THEN risk_labs_values.trend
            WHEN 'count'
            THEN CAST(risk_labs_values.count AS REAL)
            ELSE NULL
          END AS value
        FROM work.risk_labs_values AS risk_labs_values
        INNER JOIN work.risk_labs_list AS risk_labs_list
          ON risk_labs_values.item = risk_labs_list.item
      ) AS t27
    ) AS t32
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM (
          SELECT
            risk_demographics_values.instance_key,
            risk_demographics_list.feature,
            CASE risk_demographics_list.measure
              WHEN 'age'
              THEN CAST(risk_demographics_values.age AS REAL)
              WHEN 'female'
              THEN CAST(risk_demographics_values.female AS REAL)
              WHEN 'years'
              THEN risk_demographics_values.years
              ELSE NULL
            END AS value
          FROM work.risk_demographics_values AS risk_demographics_values
          INNER JOIN work.risk_demographics_list AS risk_demographics_list
            ON risk_demographics_values.item = risk_demographics_list.item
        ) AS t28
        UNION ALL
        SELECT
          *
        FROM (
          SELECT
            risk_conditions_values.instance_key,
            risk_conditions_list.feature,
            CASE risk_conditions_list.measure WHEN 'present' THEN CAST(risk_conditions_values.present AS REAL) ELSE NULL END AS value
          FROM work.risk_conditions_values AS risk_conditions_values
          INNER JOIN work.risk_conditions_list AS risk_conditions_list
            ON risk_conditions_values.item = risk_conditions_list.item
        ) AS t29
      ) AS t33
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          *
        FROM (
          SELECT
            risk_drugs_values.instance_key,
            risk_drugs_list.feature,
            CASE risk_drugs_list.measure
              WHEN 'purchases'
              THEN CAST(risk_drugs_values.purchases AS REAL)
              ELSE NULL
            END AS value
          FROM work.risk_drugs_values AS risk_drugs_values
          INNER JOIN work.risk_drugs_list AS risk_drugs_list
            ON risk_drugs_values.item = risk_drugs_list.item
        ) AS t30
        UNION ALL
        SELECT
          *
        FROM (
          SELECT
            risk_contacts_values.instance_key,
            risk_contacts_list.feature,
            CASE risk_contacts_list.measure
              WHEN 'stays'
              THEN CAST(risk_contacts_values.stays AS REAL)
              WHEN 'nights'
              THEN CAST(risk_contacts_values.nights AS REAL)
              WHEN 'days_since'
              THEN CAST(risk_contacts_values.days_since AS REAL)
              ELSE NULL
            END AS value
          FROM work.risk_contacts_values AS risk_contacts_values
          INNER JOIN work.risk_contacts_list AS risk_contacts_list
            ON risk_contacts_values.item = risk_contacts_list.item
        ) AS t31
      ) AS t34
    ) AS t35
  ) AS t37
  INNER JOIN work.risk_instances AS risk_instances
    ON t37.instance_key = risk_instances.instance_key
) AS t38
WHERE
  t38.value IS NOT NULL
