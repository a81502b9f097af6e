-- work.export_subgroups_mortality: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.mortality, subgroups.structure, subgroups.summary
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   persons [BIGINT] Persons in the cluster.
--   deaths [BIGINT] Persons known to have died, at any time.
--   hospital_deaths [BIGINT] Persons with a stay that ended in death.
--   hospital_mortality [DOUBLE] hospital_deaths / persons; null where the source does not say how stays ended.
--   size [BIGINT] Persons in the cluster or disease. One too small to show is not listed: empty cells would describe it.

SELECT
  mortality.index_code,
  mortality.method,
  mortality.cluster,
  mortality.persons,
  mortality.deaths,
  mortality.hospital_deaths,
  mortality.hospital_mortality,
  t7.size
FROM subgroups.mortality AS mortality
SEMI JOIN (
  SELECT
    *
  FROM subgroups.structure AS structure
  WHERE
    structure.supported
) AS t6
  ON mortality.index_code = t6.index_code
INNER JOIN (
  SELECT
    summary.index_code,
    summary.method,
    summary.cluster,
    summary.persons AS size
  FROM subgroups.summary AS summary
) AS t7
  ON mortality.index_code = t7.index_code
  AND mortality.method = t7.method
  AND mortality.cluster = t7.cluster
