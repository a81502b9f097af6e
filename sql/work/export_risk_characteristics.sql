-- work.export_risk_characteristics: view, version 1, compiled from models/risk/exports.py
-- The characteristics that enough persons have.
-- Reads: risk.characteristics
--   split [TEXT] train, validation or test. A person is in one only.
--   family [TEXT] demographics, conditions, drugs, contacts, columns or labs.
--   feature [TEXT] The feature's name.
--   is_flag [BOOLEAN] Whether the feature is yes or no.
--   persons [BIGINT] Persons in the split.
--   holders [BIGINT] Those with a yes, with a count above 0, or with a measured value.
--   share [DOUBLE] holders over persons.
--   mean [REAL] Mean of a count among all, or of a measure among those who have it; null for a flag.
--   sd [REAL] Its standard deviation.
--   described [BIGINT] Persons behind the mean.

WITH characteristics_by_feature AS (
  SELECT feature, SUM(holders) AS n
  FROM risk.characteristics
  GROUP BY 1
),
characteristics_filtered AS (
  SELECT *
  FROM characteristics_by_feature
  WHERE n >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
)
SELECT
  characteristics.split,
  characteristics.family,
  characteristics.feature,
  characteristics.is_flag,
  characteristics.persons,
  characteristics.holders,
  characteristics.share,
  characteristics.mean,
  characteristics.sd,
  CASE WHEN characteristics.is_flag THEN characteristics.persons ELSE characteristics.holders END AS described
FROM risk.characteristics
SEMI JOIN characteristics_filtered ON characteristics.feature = characteristics_filtered.feature
