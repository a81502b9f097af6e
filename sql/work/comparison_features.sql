-- work.comparison_features: view, version 2, compiled from models/phenotypes/comparison_groups.py
-- The features that hold each index code.
-- Reads: phenotypes.clusters, phenotypes.feature_items, settings.index_codes
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   feature_key [INT] The feature's place in the order of assignment, from 0. Not stable.
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.

WITH index_codes_joined AS (
  SELECT index_codes.index_code, feature_items.feature_key, clusters.cluster
  FROM settings.index_codes
  INNER JOIN phenotypes.feature_items ON index_codes.category = feature_items.category
  INNER JOIN phenotypes.clusters ON feature_items.feature_key = clusters.feature_key
)
SELECT DISTINCT *
FROM index_codes_joined
