-- work.export_subgroups_mortality: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.mortality, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   persons [BIGINT] Persons in the cluster.
--   deaths [BIGINT] Persons known to have died, at any time.
--   hospital_deaths [BIGINT] Persons with a stay that ended in death.
--   hospital_mortality [DOUBLE] hospital_deaths / persons; null where the source does not say how stays ended.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  mortality.index_code,
  mortality.method,
  mortality.cluster,
  mortality.persons,
  mortality.deaths,
  mortality.hospital_deaths,
  mortality.hospital_mortality
FROM subgroups.mortality
SEMI JOIN structure_filtered ON mortality.index_code = structure_filtered.index_code
