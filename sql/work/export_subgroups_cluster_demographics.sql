-- work.export_subgroups_cluster_demographics: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.cluster_demographics, subgroups.structure, subgroups.summary
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   age_band [TEXT] Age band at the index date, such as 60-69.
--   sex [TEXT] F, M, or null where unknown.
--   persons [BIGINT] Persons in the cluster.
--   size [BIGINT] Persons in the cluster or disease. One too small to show is not listed: empty cells would describe it.
--   of_sex [BIGINT] Its persons of this sex.
--   of_age [BIGINT] Its persons of this age band.

SELECT
  t8.index_code,
  t8.method,
  t8.cluster,
  t8.age_band,
  t8.sex,
  t8.persons,
  t8.size,
  SUM(t8.persons) OVER (
    PARTITION BY t8.index_code, t8.method, t8.cluster, t8.sex
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS of_sex,
  SUM(t8.persons) OVER (
    PARTITION BY t8.index_code, t8.method, t8.cluster, t8.age_band
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS of_age
FROM (
  SELECT
    cluster_demographics.index_code,
    cluster_demographics.method,
    cluster_demographics.cluster,
    cluster_demographics.age_band,
    cluster_demographics.sex,
    cluster_demographics.persons,
    t7.size
  FROM subgroups.cluster_demographics AS cluster_demographics
  SEMI JOIN (
    SELECT
      *
    FROM subgroups.structure AS structure
    WHERE
      structure.supported
  ) AS t6
    ON cluster_demographics.index_code = t6.index_code
  INNER JOIN (
    SELECT
      summary.index_code,
      summary.method,
      summary.cluster,
      summary.persons AS size
    FROM subgroups.summary AS summary
  ) AS t7
    ON cluster_demographics.index_code = t7.index_code
    AND cluster_demographics.method = t7.method
    AND cluster_demographics.cluster = t7.cluster
) AS t8
