-- work.subgroup_trait_totals: view, version 1, compiled from models/subgroups/traits.py
-- The denominators of each cluster.
-- Reads: work.subgroup_sizes, work.subgroup_trait_counts
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   kind [TEXT] diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.
--   known [BIGINT] Persons of the cluster for whom this kind is known.

SELECT
  *
FROM (
  SELECT
    subgroup_sizes.index_code,
    subgroup_sizes.method,
    subgroup_sizes.cluster,
    'diagnosis' AS kind,
    subgroup_sizes.persons AS known
  FROM work.subgroup_sizes AS subgroup_sizes
) AS t2
UNION ALL
SELECT
  *
FROM (
  SELECT
    t3.index_code,
    t3.method,
    t3.cluster,
    t3.kind,
    SUM(t3.cluster_with) AS known
  FROM (
    SELECT
      *
    FROM work.subgroup_trait_counts AS subgroup_trait_counts
    WHERE
      subgroup_trait_counts.kind <> 'diagnosis'
  ) AS t3
  GROUP BY
    1,
    2,
    3,
    4
) AS t4
