-- subgroups.models: table, version 1, compiled from models/subgroups/clusters.py
-- The fitted models, which assign new patients. A vae model holds a point for each distinct profile.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   method [VARCHAR] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   model [VARCHAR] The model, as JSON.

-- A Python step fills this table.
