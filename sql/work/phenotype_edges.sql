-- work.phenotype_edges: table, version 2, compiled from models/phenotypes/network.py
-- The backbone of the network, on integer keys.
--   key_a [INTEGER] The lower feature_key.
--   key_b [INTEGER] The higher feature_key.
--   weight [INTEGER] The bin, from 0, of the Gaussian mutual information of the two features' coefficients.
--   similarity [DOUBLE] That mutual information itself, in nats; null unless link_weights asks for it.
--   p_value [DOUBLE] The chance of at least this weight under the weighted configuration model.

-- A Python step fills this table.
