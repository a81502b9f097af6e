-- work.export_subgroups_nesting: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.nesting, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   vae_cluster [INT] Cluster by vae; -1 for outliers.
--   lca_cluster [INT] Cluster by lca; -1 for outliers.
--   persons [BIGINT] Persons in both.
--   vae_persons [BIGINT] Persons in the vae cluster.
--   share [DOUBLE] persons / vae_persons: near 1 where the vae cluster is a part of the latent class.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  nesting.index_code,
  nesting.vae_cluster,
  nesting.lca_cluster,
  nesting.persons,
  nesting.vae_persons,
  nesting.share
FROM subgroups.nesting
SEMI JOIN structure_filtered ON nesting.index_code = structure_filtered.index_code
