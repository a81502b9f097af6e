-- work.export_risk_feature_list: view, version 1, compiled from models/risk/exports.py
-- The features of enough persons. One made from a column's level or a drug's name could stand for very few.
-- Reads: risk.feature_list, risk.features
--   feature [TEXT] The feature's name.
--   family [TEXT] demographics, conditions, drugs, contacts, columns or labs.
--   item [INT] The number of what is measured, within its family.
--   name [TEXT] What the item is: a code list, drug group, kind of stay, column or lab test.
--   detail [TEXT] A lab test's unit, or a column's level.
--   measure [TEXT] The column of the family's values that holds the feature.
--   absent [DOUBLE] Its value for an instance that has no row: 0 for counts and flags, null for missing.

SELECT
  feature_list.feature,
  feature_list.family,
  feature_list.item,
  feature_list.name,
  feature_list.detail,
  feature_list.measure,
  feature_list.absent
FROM risk.feature_list AS feature_list
SEMI JOIN (
  SELECT
    *
  FROM (
    SELECT
      t6.feature,
      COUNT(DISTINCT t6.person_id) AS n
    FROM (
      SELECT
        *
      FROM (
        SELECT
          features.person_id,
          features.observation_end,
          features.feature,
          features.value,
          feature_list_2.family,
          feature_list_2.item,
          feature_list_2.name,
          feature_list_2.detail,
          feature_list_2.measure,
          feature_list_2.absent
        FROM risk.features AS features
        INNER JOIN risk.feature_list AS feature_list_2
          ON features.feature = feature_list_2.feature
      ) AS t5
      WHERE
        NOT (
          t5.value IS NOT DISTINCT FROM t5.absent
        )
    ) AS t6
    GROUP BY
      1
  ) AS t7
  WHERE
    t7.n >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
) AS t9
  ON feature_list.feature = t9.feature
