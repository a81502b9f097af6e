-- risk.feature_list: view, version 2, compiled from models/risk/features.py
-- Every feature that the risk models may use.
-- Reads: work.risk_columns_list, work.risk_conditions_list, work.risk_contacts_list, work.risk_demographics_list, work.risk_drugs_list, work.risk_labs_list
--   feature [TEXT] The feature's name.
--   family [TEXT] demographics, conditions, drugs, contacts, columns or labs.
--   item [INT] The number of what is measured, within its family.
--   name [TEXT] What the item is: a code list, category, drug group, kind of stay, column or lab test.
--   detail [TEXT] A lab test's unit, a column's level, or the word category.
--   measure [TEXT] The column of the family's values that holds the feature.
--   absent [DOUBLE] Its value for an instance that has no row: 0 for counts and flags, null for missing.

WITH risk_columns_list_combined AS (
  SELECT item, name, detail, measure, feature, absent, 'columns' AS family
  FROM work.risk_columns_list
  UNION ALL
  SELECT item, name, detail, measure, feature, absent, 'labs' AS family
  FROM work.risk_labs_list
  UNION ALL
  SELECT item, name, detail, measure, feature, absent, 'demographics' AS family
  FROM work.risk_demographics_list
  UNION ALL
  SELECT item, name, detail, measure, feature, absent, 'conditions' AS family
  FROM work.risk_conditions_list
  UNION ALL
  SELECT item, name, detail, measure, feature, absent, 'drugs' AS family
  FROM work.risk_drugs_list
  UNION ALL
  SELECT item, name, detail, measure, feature, absent, 'contacts' AS family
  FROM work.risk_contacts_list
)
SELECT feature, family, item, name, detail, measure, absent
FROM risk_columns_list_combined
