-- subgroups.nesting: view, version 1, compiled from models/subgroups/clusters.py
-- How the two methods' clusters overlap.
-- Reads: subgroups.members
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   vae_cluster [INT] Cluster by vae; -1 for outliers.
--   lca_cluster [INT] Cluster by lca; -1 for outliers.
--   persons [BIGINT] Persons in both.
--   vae_persons [BIGINT] Persons in the vae cluster.
--   share [DOUBLE] persons / vae_persons: near 1 where the vae cluster is a part of the latent class.

SELECT
  t7.index_code,
  t7.vae_cluster,
  t7.lca_cluster,
  t7.persons,
  t7.vae_persons,
  t7.persons / t7.vae_persons AS share
FROM (
  SELECT
    t6.index_code,
    t6.vae_cluster,
    t6.lca_cluster,
    t6.persons,
    SUM(t6.persons) OVER (
      PARTITION BY t6.index_code, t6.vae_cluster
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS vae_persons
  FROM (
    SELECT
      t5.index_code,
      t5.vae_cluster,
      t5.lca_cluster,
      COUNT(*) AS persons
    FROM (
      SELECT
        t3.index_code,
        t3.person_key,
        t3.vae_cluster,
        t4.lca_cluster
      FROM (
        SELECT
          members.index_code,
          members.person_key,
          members.cluster AS vae_cluster
        FROM subgroups.members AS members
        WHERE
          members.method = 'vae'
      ) AS t3
      INNER JOIN (
        SELECT
          members.index_code,
          members.person_key,
          members.cluster AS lca_cluster
        FROM subgroups.members AS members
        WHERE
          members.method = 'lca'
      ) AS t4
        ON t3.index_code = t4.index_code AND t3.person_key = t4.person_key
    ) AS t5
    GROUP BY
      1,
      2,
      3
  ) AS t6
) AS t7
