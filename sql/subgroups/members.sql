-- subgroups.members: table, version 1, compiled from models/subgroups/clusters.py
-- Each person's cluster, per index disease and method.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   method [VARCHAR] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INTEGER] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   person_key [INTEGER] The person's number in store.persons.
--   person_id [VARCHAR] The person's id, exactly as given.

-- A Python step fills this table.
