-- subgroups.nesting: view, version 2, compiled from models/subgroups/clusters.py
-- How the two methods' clusters overlap.
-- Reads: subgroups.members
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   vae_cluster [INT] Cluster by vae; -1 for outliers.
--   lca_cluster [INT] Cluster by lca; -1 for outliers.
--   persons [BIGINT] Persons in both.
--   vae_persons [BIGINT] Persons in the vae cluster.
--   share [DOUBLE] persons / vae_persons: near 1 where the vae cluster is a part of the latent class.

WITH members_filtered AS (
  SELECT index_code, person_key, cluster AS vae_cluster
  FROM subgroups.members
  WHERE method = 'vae'
),
members_filtered_2 AS (
  SELECT index_code, person_key, cluster AS lca_cluster
  FROM subgroups.members
  WHERE method = 'lca'
),
members_by_lca_cluster AS (
  SELECT
    members_filtered.index_code,
    members_filtered.vae_cluster,
    members_filtered_2.lca_cluster,
    COUNT(*) AS persons
  FROM members_filtered
  INNER JOIN members_filtered_2
    ON members_filtered.index_code = members_filtered_2.index_code
    AND members_filtered.person_key = members_filtered_2.person_key
  GROUP BY 1, 2, 3
),
members_with_vae_persons AS (
  SELECT
    index_code,
    vae_cluster,
    lca_cluster,
    persons,
    SUM(persons) OVER (
      PARTITION BY index_code, vae_cluster
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS vae_persons
  FROM members_by_lca_cluster
)
SELECT index_code, vae_cluster, lca_cluster, persons, vae_persons, persons / vae_persons AS share
FROM members_with_vae_persons
