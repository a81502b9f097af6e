-- phenotypes.groups: table, version 2, compiled from models/phenotypes/comparison_groups.py
-- The phenotypes of each index code. The two with the most of its features are compared.
-- Reads: phenotypes.cluster_summary, phenotypes.clusters, settings.index_codes, work.comparison_features, work.comparison_holders
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   title [TEXT] What the index code stands for.
--   cluster [INT] The cluster; -1 for features with no edge; null for persons with no feature of the code.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.
--   features [BIGINT] Features of the cluster that hold the index code.
--   persons [BIGINT] Persons with the index code in the feature period who belong to this cluster.
--   arm [TEXT] smaller or larger for the two clusters that are compared; null for the others.

WITH comparison_holders_by_cluster AS (
  SELECT comparison_holders.index_code, clusters.cluster, COUNT(*) AS persons
  FROM work.comparison_holders
  LEFT OUTER JOIN phenotypes.clusters ON comparison_holders.feature_key = clusters.feature_key
  GROUP BY 1, 2
),
comparison_features_by_cluster AS (
  SELECT index_code, cluster, COUNT(*) AS features
  FROM work.comparison_features
  GROUP BY 1, 2
),
comparison_holders_with_features AS (
  SELECT
    comparison_holders_by_cluster.index_code,
    comparison_holders_by_cluster.cluster,
    comparison_holders_by_cluster.persons,
    COALESCE(comparison_features_by_cluster.features, 0) AS features
  FROM comparison_holders_by_cluster
  LEFT OUTER JOIN comparison_features_by_cluster
    ON comparison_holders_by_cluster.index_code = comparison_features_by_cluster.index_code
    AND comparison_holders_by_cluster.cluster = comparison_features_by_cluster.cluster
),
comparison_holders_with_compared AS (
  SELECT
    index_code,
    cluster,
    persons,
    features,
    ROW_NUMBER() OVER (
      PARTITION BY index_code
      ORDER BY COALESCE(cluster, -1) >= 0 DESC, features DESC, persons DESC, cluster ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 < 2
    AND SUM(CAST(COALESCE(cluster, -1) >= 0 AS INT)) OVER (PARTITION BY index_code ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) > 1 AS compared
  FROM comparison_holders_with_features
),
comparison_holders_with_arm AS (
  SELECT
    index_code,
    cluster,
    persons,
    features,
    CASE
      WHEN compared THEN CASE
        WHEN ROW_NUMBER() OVER (
          PARTITION BY index_code, compared
          ORDER BY persons ASC, features ASC, cluster ASC
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) - 1 = 0 THEN 'smaller'
        ELSE 'larger'
      END
    END AS arm
  FROM comparison_holders_with_compared
),
index_codes_distinct AS (
  SELECT DISTINCT index_code, title
  FROM settings.index_codes
)
SELECT
  comparison_holders_with_arm.index_code,
  index_codes_distinct.title,
  comparison_holders_with_arm.cluster,
  cluster_summary.label,
  cluster_summary.name,
  comparison_holders_with_arm.features,
  comparison_holders_with_arm.persons,
  comparison_holders_with_arm.arm
FROM comparison_holders_with_arm
INNER JOIN index_codes_distinct ON comparison_holders_with_arm.index_code = index_codes_distinct.index_code
LEFT OUTER JOIN phenotypes.cluster_summary ON comparison_holders_with_arm.cluster = cluster_summary.cluster
