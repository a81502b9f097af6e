-- risk.characteristics: table, version 1, compiled from models/risk/profile.py
-- The persons of each split, each at their first instance: the paper's table of characteristics.
-- Reads: risk.feature_list, work.risk_first_instances, work.risk_first_values
--   split [TEXT] train, validation or test. A person is in one only.
--   family [TEXT] demographics, conditions, drugs, contacts, columns or labs.
--   feature [TEXT] The feature's name.
--   is_flag [BOOLEAN] Whether the feature is yes or no.
--   persons [BIGINT] Persons in the split.
--   holders [BIGINT] Those with a yes, with a count above 0, or with a measured value.
--   share [DOUBLE] holders over persons.
--   mean [REAL] Mean of a count among all, or of a measure among those who have it; null for a flag.
--   sd [REAL] Its standard deviation.

WITH feature_list_with_is_flag AS (
  SELECT
    feature,
    family,
    absent,
    measure IN ('female', 'present')
    OR (family = 'columns' AND absent IS NOT NULL) AS is_flag
  FROM risk.feature_list
  WHERE measure <> 'trend'
),
risk_first_instances_by_split AS (
  SELECT split, COUNT(*) AS persons
  FROM work.risk_first_instances
  GROUP BY 1
),
risk_first_values_by_feature AS (
  SELECT
    split,
    feature,
    COUNT(value) AS n,
    COUNT(*) FILTER(WHERE value > 0) AS positive,
    SUM(value) AS total,
    SUM(value * value) AS squares
  FROM work.risk_first_values
  GROUP BY 1, 2
),
sums AS (
  SELECT
    risk_first_instances_by_split.split,
    feature_list_with_is_flag.family,
    feature_list_with_is_flag.feature,
    feature_list_with_is_flag.is_flag,
    risk_first_instances_by_split.persons,
    COALESCE(
      CASE
        WHEN feature_list_with_is_flag.absent IS NULL
        AND NOT feature_list_with_is_flag.is_flag THEN risk_first_values_by_feature.n
        ELSE risk_first_values_by_feature.positive
      END,
      0
    ) AS holders,
    NULLIF(
      CASE
        WHEN feature_list_with_is_flag.is_flag THEN NULL
        ELSE CASE
          WHEN feature_list_with_is_flag.absent IS NULL THEN risk_first_values_by_feature.n
          ELSE risk_first_instances_by_split.persons
        END
      END,
      0
    ) AS n,
    COALESCE(risk_first_values_by_feature.total, 0) AS total,
    COALESCE(risk_first_values_by_feature.squares, 0) AS squares
  FROM feature_list_with_is_flag
  CROSS JOIN risk_first_instances_by_split
  LEFT OUTER JOIN risk_first_values_by_feature
    ON risk_first_instances_by_split.split = risk_first_values_by_feature.split
    AND feature_list_with_is_flag.feature = risk_first_values_by_feature.feature
)
SELECT
  split,
  family,
  feature,
  is_flag,
  persons,
  holders,
  holders / persons AS share,
  CAST(total / n AS REAL) AS mean,
  CAST(SQRT(ABS((squares - total * total / n) / NULLIF(n - 1, 0))) AS REAL) AS sd
FROM sums
