-- work.risk_conditions_list: table, version 1, compiled from models/risk/features.py
-- The features of the family conditions.
--   item [INTEGER] The number of what is measured, within its family.
--   name [VARCHAR] What the item is: a code list, category, drug group, kind of stay, column or lab test.
--   detail [VARCHAR] A lab test's unit, a column's level, or the word category.
--   measure [VARCHAR] The column of the family's values that holds the feature.
--   feature [VARCHAR] The feature's name.
--   absent [DOUBLE] Its value for an instance that has no row: 0 for counts and flags, null for missing.

-- A Python step fills this table.
