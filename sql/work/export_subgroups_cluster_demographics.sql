-- work.export_subgroups_cluster_demographics: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.cluster_demographics, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   age_band [TEXT] Age band at the index date, such as 60-69.
--   sex [TEXT] F, M, or null where unknown.
--   persons [BIGINT] Persons of the cluster with this age band and sex.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  cluster_demographics.index_code,
  cluster_demographics.method,
  cluster_demographics.cluster,
  cluster_demographics.age_band,
  cluster_demographics.sex,
  cluster_demographics.persons
FROM subgroups.cluster_demographics
SEMI JOIN structure_filtered ON cluster_demographics.index_code = structure_filtered.index_code
