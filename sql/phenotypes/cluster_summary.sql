-- phenotypes.cluster_summary: table, version 2, compiled from models/phenotypes/network.py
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

WITH clusters_by_cluster AS (
  SELECT
    clusters.cluster,
    COUNT(DISTINCT clusters.feature_key) AS features,
    COUNT(DISTINCT phenotype_person_features.person_key) AS persons
  FROM phenotypes.clusters
  INNER JOIN work.phenotype_person_features ON clusters.feature_key = phenotype_person_features.feature_key
  GROUP BY 1
),
phenotype_recovery_by_cluster AS (
  SELECT
    cluster,
    CAST(ROUND(AVG(jaccard) FILTER(WHERE kind = 'seed'), 10) AS DOUBLE) AS seed_jaccard,
    CAST(ROUND(AVG(jaccard) FILTER(WHERE kind = 'resample'), 10) AS DOUBLE) AS resample_jaccard
  FROM work.phenotype_recovery
  GROUP BY 1
)
SELECT
  phenotype_cluster_names.cluster,
  phenotype_cluster_names.label,
  phenotype_cluster_names.name,
  clusters_by_cluster.features,
  clusters_by_cluster.persons,
  phenotype_recovery_by_cluster.seed_jaccard,
  phenotype_recovery_by_cluster.resample_jaccard,
  phenotype_recovery_by_cluster.resample_jaccard >= 0.75 AS stable
FROM work.phenotype_cluster_names
INNER JOIN clusters_by_cluster ON phenotype_cluster_names.cluster = clusters_by_cluster.cluster
LEFT OUTER JOIN phenotype_recovery_by_cluster
  ON phenotype_cluster_names.cluster = phenotype_recovery_by_cluster.cluster
