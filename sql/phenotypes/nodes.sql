-- phenotypes.nodes: view, version 2, compiled from models/phenotypes/network.py
-- Everything needed to draw the network's nodes: each feature with its place, size and cluster's name.
-- Reads: phenotypes.cluster_summary, phenotypes.clusters, phenotypes.features
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   size [INT] Number of items.
--   persons [INT] Persons to whom the feature is assigned.
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.
--   x [DOUBLE] Horizontal place in the force-directed layout, from -1 to 1.
--   y [DOUBLE] Vertical place in the force-directed layout, from -1 to 1.
--   degree [INT] Number of edges.
--   component [INT] The connected part of the network that it lies in; 1 is the largest.

SELECT
  clusters.feature,
  features.size,
  features.persons,
  clusters.cluster,
  cluster_summary.label,
  cluster_summary.name,
  clusters.x,
  clusters.y,
  clusters.degree,
  clusters.component
FROM phenotypes.clusters
INNER JOIN phenotypes.features ON clusters.feature_key = features.feature_key
LEFT OUTER JOIN phenotypes.cluster_summary ON clusters.cluster = cluster_summary.cluster
