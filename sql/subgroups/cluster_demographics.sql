-- subgroups.cluster_demographics: view, version 2, compiled from models/subgroups/clusters.py
-- The age and sex distribution of each cluster.
-- Reads: work.subgroup_persons
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   age_band [TEXT] Age band at the index date, such as 60-69.
--   sex [TEXT] F, M, or null where unknown.
--   persons [BIGINT] Persons of the cluster with this age band and sex.

SELECT index_code, method, cluster, age_band, sex, COUNT(*) AS persons
FROM work.subgroup_persons
GROUP BY 1, 2, 3, 4, 5
