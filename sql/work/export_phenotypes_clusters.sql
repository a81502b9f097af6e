-- work.export_phenotypes_clusters: view, version 1, compiled from models/phenotypes/exports.py
-- The rows of common features: a rare one's name could be the diagnoses of a few persons.
-- Reads: phenotypes.clusters, phenotypes.features
--   feature_key [INT] The feature's place in the order of assignment, from 0. Not stable.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   x [DOUBLE] Horizontal place in the force-directed layout, from -1 to 1.
--   y [DOUBLE] Vertical place in the force-directed layout, from -1 to 1.
--   degree [INT] Number of edges.
--   component [INT] The connected part of the network that it lies in; 1 is the largest.

SELECT *
FROM phenotypes.clusters
WHERE
  feature IN (
    SELECT feature
    FROM phenotypes.features
    WHERE persons >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
  )
