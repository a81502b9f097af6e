-- work.subgroup_cells: view, version 1, compiled from models/subgroups/traits.py
-- The 2x2 tables that have persons in both rows and both columns. A woman's table is the mirror of a man's.
-- Reads: subgroups.features, work.subgroup_trait_counts, work.subgroup_trait_totals
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   kind [TEXT] diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.
--   variable [TEXT] A feature such as I50, or sex F, or an age band such as age 60-69.
--   title [TEXT] What the variable means.
--   cluster_with [BIGINT] Persons in the cluster who have it.
--   cluster_without [BIGINT] Persons in the cluster who lack it. Unknown age or sex counts in no cell.
--   rest_with [BIGINT] Other persons of the index disease, outliers included, who have it.
--   rest_without [BIGINT] Other persons who lack it.

SELECT
  t12.index_code,
  t12.method,
  t12.cluster,
  t12.kind,
  t12.variable,
  CASE t12.kind
    WHEN 'sex'
    THEN 'Female'
    WHEN 'age'
    THEN REPLACE(t12.variable, 'age', 'Age')
    ELSE t7.title
  END AS title,
  t12.cluster_with,
  t12.known - t12.cluster_with AS cluster_without,
  t12.all_with - t12.cluster_with AS rest_with,
  (
    (
      t12.all_known - t12.known
    ) - t12.all_with
  ) + t12.cluster_with AS rest_without
FROM (
  SELECT
    *
  FROM (
    SELECT
      t9.index_code,
      t9.method,
      t9.cluster,
      t9.kind,
      t9.variable,
      t9.known,
      t9.cluster_with,
      SUM(t9.cluster_with) OVER (
        PARTITION BY t9.index_code, t9.method, t9.kind, t9.variable
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) AS all_with,
      SUM(t9.known) OVER (
        PARTITION BY t9.index_code, t9.method, t9.kind, t9.variable
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) AS all_known
    FROM (
      SELECT
        subgroup_trait_totals.index_code,
        subgroup_trait_totals.method,
        subgroup_trait_totals.cluster,
        subgroup_trait_totals.kind,
        t8.variable,
        subgroup_trait_totals.known,
        COALESCE(subgroup_trait_counts_2.cluster_with, 0) AS cluster_with
      FROM work.subgroup_trait_totals AS subgroup_trait_totals
      INNER JOIN (
        SELECT DISTINCT
          subgroup_trait_counts.index_code,
          subgroup_trait_counts.kind,
          subgroup_trait_counts.variable
        FROM work.subgroup_trait_counts AS subgroup_trait_counts
      ) AS t8
        ON subgroup_trait_totals.index_code = t8.index_code AND subgroup_trait_totals.kind = t8.kind
      LEFT OUTER JOIN work.subgroup_trait_counts AS subgroup_trait_counts_2
        ON subgroup_trait_totals.index_code = subgroup_trait_counts_2.index_code
        AND subgroup_trait_totals.method = subgroup_trait_counts_2.method
        AND subgroup_trait_totals.cluster = subgroup_trait_counts_2.cluster
        AND subgroup_trait_totals.kind = subgroup_trait_counts_2.kind
        AND t8.variable = subgroup_trait_counts_2.variable
    ) AS t9
  ) AS t10
  WHERE
    t10.cluster >= 0
    AND t10.known < t10.all_known
    AND t10.all_with < t10.all_known
    AND t10.variable <> 'sex M'
) AS t12
LEFT OUTER JOIN (
  SELECT
    features.index_code,
    features.title,
    features.feature AS variable
  FROM subgroups.features AS features
) AS t7
  ON t12.index_code = t7.index_code AND t12.variable = t7.variable
