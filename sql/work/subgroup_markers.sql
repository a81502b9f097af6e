-- work.subgroup_markers: view, version 2, compiled from models/subgroups/traits.py
-- Diagnoses that at least a fifth of a cluster has, and at least 10 points more of it than of the rest.
-- Reads: subgroups.contingency
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   variable [TEXT] A feature such as I50, or sex F, or an age band such as age 60-69.
--   title [TEXT] What the variable means.
--   place [BIGINT] 0 for the diagnosis that marks the cluster most.

SELECT
  index_code,
  method,
  cluster,
  variable,
  title,
  ROW_NUMBER() OVER (
    PARTITION BY index_code, method, cluster
    ORDER BY prevalence - rest_prevalence DESC, variable ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS place
FROM subgroups.contingency
WHERE kind = 'diagnosis' AND significant AND prevalence >= 0.2 AND prevalence - rest_prevalence >= 0.1
