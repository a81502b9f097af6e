-- work.export_risk_feature_list: view, version 1, compiled from models/risk/exports.py
-- The features of enough persons. One made from a column's level or a drug's name could stand for very few.
-- Reads: risk.feature_list, risk.features
--   feature [TEXT] The feature's name.
--   family [TEXT] demographics, conditions, drugs, contacts, columns or labs.
--   item [INT] The number of what is measured, within its family.
--   name [TEXT] What the item is: a code list, category, drug group, kind of stay, column or lab test.
--   detail [TEXT] A lab test's unit, a column's level, or the word category.
--   measure [TEXT] The column of the family's values that holds the feature.
--   absent [DOUBLE] Its value for an instance that has no row: 0 for counts and flags, null for missing.

WITH features_by_feature AS (
  SELECT features.feature, COUNT(DISTINCT features.person_id) AS n
  FROM risk.features
  INNER JOIN risk.feature_list ON features.feature = feature_list.feature
  WHERE NOT (features.value IS NOT DISTINCT FROM feature_list.absent)
  GROUP BY 1
),
features_filtered AS (
  SELECT *
  FROM features_by_feature
  WHERE n >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
)
SELECT
  feature_list.feature,
  feature_list.family,
  feature_list.item,
  feature_list.name,
  feature_list.detail,
  feature_list.measure,
  feature_list.absent
FROM risk.feature_list
SEMI JOIN features_filtered ON feature_list.feature = features_filtered.feature
