-- work.subgroup_trait_totals: view, version 2, compiled from models/subgroups/traits.py
-- The denominators of each cluster.
-- Reads: work.subgroup_sizes, work.subgroup_trait_counts
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   kind [TEXT] diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.
--   known [BIGINT] Persons of the cluster for whom this kind is known.

SELECT index_code, method, cluster, 'diagnosis' AS kind, persons AS known
FROM work.subgroup_sizes
UNION ALL
SELECT index_code, method, cluster, kind, SUM(cluster_with) AS known
FROM work.subgroup_trait_counts
WHERE kind <> 'diagnosis'
GROUP BY 1, 2, 3, 4
