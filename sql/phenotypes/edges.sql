-- phenotypes.edges: view, version 2, compiled from models/phenotypes/network.py
-- The pairs of features whose coefficients are more alike than their overall similarity to others explains.
-- Reads: phenotypes.features, work.phenotype_edges
--   feature_a [TEXT] The feature assigned earlier.
--   feature_b [TEXT] The other feature.
--   weight [INT] The bin, from 0, of the Gaussian mutual information of the two features' coefficients.
--   p_value [DOUBLE] The chance of at least this weight under the weighted configuration model.
--   similarity [DOUBLE] That mutual information itself, in nats; null unless link_weights asks for it.

SELECT
  features.feature AS feature_a,
  features_2.feature AS feature_b,
  phenotype_edges.weight,
  phenotype_edges.p_value,
  phenotype_edges.similarity
FROM work.phenotype_edges
INNER JOIN phenotypes.features ON phenotype_edges.key_a = features.feature_key
INNER JOIN phenotypes.features AS features_2 ON phenotype_edges.key_b = features_2.feature_key
