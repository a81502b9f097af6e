-- phenotypes.edges: view, version 1, compiled from models/phenotypes/network.py
-- The pairs of features whose coefficients are more alike than their overall similarity to others explains.
-- Reads: phenotypes.features, work.phenotype_edges
--   feature_a [TEXT] The feature assigned earlier.
--   feature_b [TEXT] The other feature.
--   weight [INT] The bin, from 0, of the Gaussian mutual information of the two features' coefficients.
--   p_value [DOUBLE] The chance of at least this weight under the weighted configuration model.

SELECT
  t5.feature_a,
  t6.feature_b,
  phenotype_edges.weight,
  phenotype_edges.p_value
FROM work.phenotype_edges AS phenotype_edges
INNER JOIN (
  SELECT
    features.feature_key AS key_a,
    features.feature AS feature_a
  FROM phenotypes.features AS features
) AS t5
  ON phenotype_edges.key_a = t5.key_a
INNER JOIN (
  SELECT
    features.feature_key AS key_b,
    features.feature AS feature_b
  FROM phenotypes.features AS features
) AS t6
  ON phenotype_edges.key_b = t6.key_b
