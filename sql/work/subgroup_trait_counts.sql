-- work.subgroup_trait_counts: table, version 2, compiled from models/subgroups/traits.py
-- How many persons of each cluster have each variable, where any has.
-- Reads: subgroups.members, work.subgroup_traits
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   kind [TEXT] diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.
--   variable [TEXT] A feature such as I50, or sex F, or an age band such as age 60-69.
--   cluster_with [BIGINT] Persons in the cluster who have it.

SELECT
  members.index_code,
  members.method,
  members.cluster,
  subgroup_traits.kind,
  subgroup_traits.variable,
  COUNT(*) AS cluster_with
FROM subgroups.members
INNER JOIN work.subgroup_traits
  ON members.index_code = subgroup_traits.index_code
  AND members.person_key = subgroup_traits.person_key
GROUP BY 1, 2, 3, 4, 5
