-- phenotypes.cluster_summary: table, version 1, compiled from models/phenotypes/network.py
-- One row per cluster, with its name, size and stability.
-- Reads: phenotypes.clusters, work.phenotype_cluster_names, work.phenotype_person_features, work.phenotype_recovery
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.
--   features [BIGINT] Features in the cluster.
--   persons [BIGINT] Persons who are assigned at least one of its features.
--   seed_jaccard [DOUBLE] Mean Jaccard index with the closest cluster found under other seeds.
--   resample_jaccard [DOUBLE] Mean Jaccard index with the closest cluster found in bootstrap samples of the persons.
--   stable [BOOLEAN] Whether resample_jaccard is at least 0.75; null without resamples.

SELECT
  phenotype_cluster_names.cluster,
  phenotype_cluster_names.label,
  phenotype_cluster_names.name,
  t11.features,
  t11.persons,
  t9.seed_jaccard,
  t9.resample_jaccard,
  t9.resample_jaccard >= 0.75 AS stable
FROM work.phenotype_cluster_names AS phenotype_cluster_names
INNER JOIN (
  SELECT
    t8.cluster,
    COUNT(DISTINCT t8.feature_key) AS features,
    COUNT(DISTINCT t8.person_key) AS persons
  FROM (
    SELECT
      clusters.feature_key,
      clusters.feature,
      clusters.cluster,
      clusters.x,
      clusters.y,
      clusters.degree,
      clusters.component,
      phenotype_person_features.person_key
    FROM phenotypes.clusters AS clusters
    INNER JOIN work.phenotype_person_features AS phenotype_person_features
      ON clusters.feature_key = phenotype_person_features.feature_key
  ) AS t8
  GROUP BY
    1
) AS t11
  ON phenotype_cluster_names.cluster = t11.cluster
LEFT OUTER JOIN (
  SELECT
    phenotype_recovery.cluster,
    CAST(ROUND(AVG(phenotype_recovery.jaccard) FILTER(WHERE
      phenotype_recovery.kind = 'seed'), 10) AS DOUBLE) AS seed_jaccard,
    CAST(ROUND(AVG(phenotype_recovery.jaccard) FILTER(WHERE
      phenotype_recovery.kind = 'resample'), 10) AS DOUBLE) AS resample_jaccard
  FROM work.phenotype_recovery AS phenotype_recovery
  GROUP BY
    1
) AS t9
  ON phenotype_cluster_names.cluster = t9.cluster
