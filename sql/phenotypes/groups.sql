-- phenotypes.groups: table, version 1, compiled from models/phenotypes/comparison_groups.py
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

SELECT
  t18.index_code,
  t10.title,
  t18.cluster,
  cluster_summary.label,
  cluster_summary.name,
  t18.features,
  t18.persons,
  t18.arm
FROM (
  SELECT
    t16.index_code,
    t16.cluster,
    t16.persons,
    t16.features,
    t16.compared,
    CASE
      WHEN t16.compared
      THEN CASE
        WHEN (
          ROW_NUMBER() OVER (
            PARTITION BY t16.index_code, t16.compared
            ORDER BY t16.persons ASC, t16.features ASC, t16.cluster ASC
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
          ) - 1
        ) = 0
        THEN 'smaller'
        ELSE 'larger'
      END
      ELSE NULL
    END AS arm
  FROM (
    SELECT
      t15.index_code,
      t15.cluster,
      t15.persons,
      t15.features,
      (
        (
          ROW_NUMBER() OVER (
            PARTITION BY t15.index_code
            ORDER BY COALESCE(t15.cluster, -1) >= 0 DESC, t15.features DESC, t15.persons DESC, t15.cluster ASC
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
          ) - 1
        ) < 2
      )
      AND (
        SUM(CAST(COALESCE(t15.cluster, -1) >= 0 AS INT)) OVER (
          PARTITION BY t15.index_code
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) > 1
      ) AS compared
    FROM (
      SELECT
        t14.index_code,
        t14.cluster,
        t14.persons,
        COALESCE(t11.features, 0) AS features
      FROM (
        SELECT
          t12.index_code,
          t12.cluster,
          COUNT(*) AS persons
        FROM (
          SELECT
            comparison_holders.index_code,
            comparison_holders.person_key,
            comparison_holders.feature_key,
            clusters.feature_key AS feature_key_right,
            clusters.feature,
            clusters.cluster,
            clusters.x,
            clusters.y,
            clusters.degree,
            clusters.component
          FROM work.comparison_holders AS comparison_holders
          LEFT OUTER JOIN phenotypes.clusters AS clusters
            ON comparison_holders.feature_key = clusters.feature_key
        ) AS t12
        GROUP BY
          1,
          2
      ) AS t14
      LEFT OUTER JOIN (
        SELECT
          comparison_features.index_code,
          comparison_features.cluster,
          COUNT(*) AS features
        FROM work.comparison_features AS comparison_features
        GROUP BY
          1,
          2
      ) AS t11
        ON t14.index_code = t11.index_code AND t14.cluster = t11.cluster
    ) AS t15
  ) AS t16
) AS t18
INNER JOIN (
  SELECT DISTINCT
    index_codes.index_code,
    index_codes.title
  FROM settings.index_codes AS index_codes
) AS t10
  ON t18.index_code = t10.index_code
LEFT OUTER JOIN phenotypes.cluster_summary AS cluster_summary
  ON t18.cluster = cluster_summary.cluster
