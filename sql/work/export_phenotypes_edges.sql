-- work.export_phenotypes_edges: view, version 1, compiled from models/phenotypes/exports.py
-- The rows of common features: a rare one's name could be the diagnoses of a few persons.
-- Reads: phenotypes.edges, phenotypes.features
--   feature_a [TEXT] The feature assigned earlier.
--   feature_b [TEXT] The other feature.
--   weight [INT] The bin, from 0, of the Gaussian mutual information of the two features' coefficients.
--   p_value [DOUBLE] The chance of at least this weight under the weighted configuration model.

WITH t3 AS (
  SELECT
    t2.feature
  FROM (
    SELECT
      *
    FROM phenotypes.features AS features
    WHERE
      features.persons >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
  ) AS t2
)
SELECT
  *
FROM phenotypes.edges AS edges
WHERE
  edges.feature_a IN (
    SELECT
      *
    FROM t3
  )
  AND edges.feature_b IN (
    SELECT
      *
    FROM t3
  )
