-- work.export_subgroups_stability: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.stability, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   persons [BIGINT] Persons in the cluster as it was found.
--   consensus [DOUBLE] Mean share of the subsamples that put a pair of its members in one cluster, of those with both.
--   expected_consensus [DOUBLE] The consensus of a random set of persons.
--   p_value [DOUBLE] Permutation p-value of the consensus; null for a cluster that holds everyone.
--   p_value_kind [TEXT] permutations, or upper bound or lower bound where a bound settled the test.
--   jaccard [DOUBLE] Mean Jaccard index of the cluster with its best match in each subsample.
--   resamples [INT] Subsamples that were clustered.
--   stable [BOOLEAN] Whether consensus and jaccard reach min_stability, and p_value is under consensus_alpha.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  stability.index_code,
  stability.method,
  stability.cluster,
  stability.persons,
  stability.consensus,
  stability.expected_consensus,
  stability.p_value,
  stability.p_value_kind,
  stability.jaccard,
  stability.resamples,
  stability.stable
FROM subgroups.stability
SEMI JOIN structure_filtered ON stability.index_code = structure_filtered.index_code
