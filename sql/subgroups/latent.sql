-- subgroups.latent: table, version 1, compiled from models/subgroups/clusters.py
-- Each person's place in the autoencoder's latent space. Persons with one profile share a point.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   person_key [INTEGER] The person's number in store.persons.
--   person_id [VARCHAR] The person's id, exactly as given.
--   x [DOUBLE] Mean of the first latent dimension.
--   y [DOUBLE] Mean of the second latent dimension.

-- A Python step fills this table.
