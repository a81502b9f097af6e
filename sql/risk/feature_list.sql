-- risk.feature_list: view, version 1, compiled from models/risk/features.py
-- Every feature that the risk models may use.
-- Reads: work.risk_columns_list, work.risk_conditions_list, work.risk_contacts_list, work.risk_demographics_list, work.risk_drugs_list, work.risk_labs_list
--   feature [TEXT] The feature's name.
--   family [TEXT] demographics, conditions, drugs, contacts, columns or labs.
--   item [INT] The number of what is measured, within its family.
--   name [TEXT] What the item is: a code list, drug group, kind of stay, column or lab test.
--   detail [TEXT] A lab test's unit, or a column's level.
--   measure [TEXT] The column of the family's values that holds the feature.
--   absent [DOUBLE] Its value for an instance that has no row: 0 for counts and flags, null for missing.

SELECT
  t16.feature,
  t16.family,
  t16.item,
  t16.name,
  t16.detail,
  t16.measure,
  t16.absent
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        risk_columns_list.item,
        risk_columns_list.name,
        risk_columns_list.detail,
        risk_columns_list.measure,
        risk_columns_list.feature,
        risk_columns_list.absent,
        'columns' AS family
      FROM work.risk_columns_list AS risk_columns_list
    ) AS t6
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        risk_labs_list.item,
        risk_labs_list.name,
        risk_labs_list.detail,
        risk_labs_list.measure,
        risk_labs_list.feature,
        risk_labs_list.absent,
        'labs' AS family
      FROM work.risk_labs_list AS risk_labs_list
    ) AS t7
  ) AS t12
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
          risk_demographics_list.item,
          risk_demographics_list.name,
          risk_demographics_list.detail,
          risk_demographics_list.measure,
          risk_demographics_list.feature,
          risk_demographics_list.absent,
          'demographics' AS family
        FROM work.risk_demographics_list AS risk_demographics_list
      ) AS t8
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          risk_conditions_list.item,
          risk_conditions_list.name,
          risk_conditions_list.detail,
          risk_conditions_list.measure,
          risk_conditions_list.feature,
          risk_conditions_list.absent,
          'conditions' AS family
        FROM work.risk_conditions_list AS risk_conditions_list
      ) AS t9
    ) AS t13
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          risk_drugs_list.item,
          risk_drugs_list.name,
          risk_drugs_list.detail,
          risk_drugs_list.measure,
          risk_drugs_list.feature,
          risk_drugs_list.absent,
          'drugs' AS family
        FROM work.risk_drugs_list AS risk_drugs_list
      ) AS t10
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          risk_contacts_list.item,
          risk_contacts_list.name,
          risk_contacts_list.detail,
          risk_contacts_list.measure,
          risk_contacts_list.feature,
          risk_contacts_list.absent,
          'contacts' AS family
        FROM work.risk_contacts_list AS risk_contacts_list
      ) AS t11
    ) AS t14
  ) AS t15
) AS t16
