-- work.export_subgroups_hazards: view, version 1, compiled from models/subgroups/exports.py
-- The hazard ratios of supported clusters, with the deaths that they are measured against.
-- Reads: subgroups.hazards, subgroups.structure, subgroups.summary
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   origin [TEXT] landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as published; descriptive only, since it rewards living long enough to be diagnosed.
--   persons [BIGINT] Persons in the cluster.
--   deaths [BIGINT] Deaths among them.
--   reference [INT] The cluster compared with: the largest that has a death.
--   hazard_ratio [DOUBLE] 1 for the reference; null for a cluster with no death, or if the model has no solution.
--   lower [DOUBLE] Lower 95% limit of the ratio.
--   upper [DOUBLE] Upper 95% limit of the ratio.
--   p_value [DOUBLE] Permutation p-value of the consensus; null for a cluster that holds everyone.
--   adjusted_for [TEXT] Those of age and sex that the data have.
--   size [BIGINT] Persons in the cluster or disease. One too small to show is not listed: empty cells would describe it.
--   reference_deaths [BIGINT] Deaths in the reference cluster.

SELECT
  t8.index_code,
  t8.method,
  t8.cluster,
  t8.origin,
  t8.persons,
  t8.deaths,
  t8.reference,
  t8.hazard_ratio,
  t8.lower,
  t8.upper,
  t8.p_value,
  t8.adjusted_for,
  t8.size,
  MAX(CASE WHEN t8.cluster = t8.reference THEN t8.deaths ELSE 0 END) OVER (
    PARTITION BY t8.index_code, t8.method, t8.origin
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS reference_deaths
FROM (
  SELECT
    hazards.index_code,
    hazards.method,
    hazards.cluster,
    hazards.origin,
    hazards.persons,
    hazards.deaths,
    hazards.reference,
    hazards.hazard_ratio,
    hazards.lower,
    hazards.upper,
    hazards.p_value,
    hazards.adjusted_for,
    t7.size
  FROM subgroups.hazards AS hazards
  SEMI JOIN (
    SELECT
      *
    FROM subgroups.structure AS structure
    WHERE
      structure.supported
  ) AS t6
    ON hazards.index_code = t6.index_code
  INNER JOIN (
    SELECT
      summary.index_code,
      summary.method,
      summary.cluster,
      summary.persons AS size
    FROM subgroups.summary AS summary
  ) AS t7
    ON hazards.index_code = t7.index_code
    AND hazards.method = t7.method
    AND hazards.cluster = t7.cluster
) AS t8
