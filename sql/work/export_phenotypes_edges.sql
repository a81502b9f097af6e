-- work.export_phenotypes_edges: view, version 1, compiled from models/phenotypes/exports.py
-- The rows of common features: a rare one's name could be the diagnoses of a few persons.
-- Reads: phenotypes.edges, phenotypes.features
--   feature_a [TEXT] The feature assigned earlier.
--   feature_b [TEXT] The other feature.
--   weight [INT] The bin, from 0, of the Gaussian mutual information of the two features' coefficients.
--   p_value [DOUBLE] The chance of at least this weight under the weighted configuration model.
--   similarity [DOUBLE] That mutual information itself, in nats; null unless link_weights asks for it.

WITH features_filtered AS (
  SELECT feature
  FROM phenotypes.features
  WHERE persons >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
)
SELECT *
FROM phenotypes.edges
WHERE
  feature_a IN (
    SELECT *
    FROM features_filtered
  )
  AND feature_b IN (
    SELECT *
    FROM features_filtered
  )
