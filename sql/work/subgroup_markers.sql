-- work.subgroup_markers: view, version 1, compiled from models/subgroups/traits.py
-- Diagnoses that at least a fifth of a cluster has, and at least 10 points more of it than of the rest.
-- Reads: subgroups.contingency
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   variable [TEXT] A feature such as I50, or sex F, or an age band such as age 60-69.
--   title [TEXT] What the variable means.
--   place [BIGINT] 0 for the diagnosis that marks the cluster most.

SELECT
  t1.index_code,
  t1.method,
  t1.cluster,
  t1.variable,
  t1.title,
  ROW_NUMBER() OVER (
    PARTITION BY t1.index_code, t1.method, t1.cluster
    ORDER BY t1.prevalence - t1.rest_prevalence DESC, t1.variable ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS place
FROM (
  SELECT
    *
  FROM subgroups.contingency AS contingency
  WHERE
    contingency.kind = 'diagnosis'
    AND contingency.significant
    AND contingency.prevalence >= 0.2
    AND (
      contingency.prevalence - contingency.rest_prevalence
    ) >= 0.1
) AS t1
