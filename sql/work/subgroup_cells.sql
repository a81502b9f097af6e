-- work.subgroup_cells: view, version 2, compiled from models/subgroups/traits.py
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

WITH subgroup_trait_counts_distinct AS (
  SELECT DISTINCT index_code, kind, variable
  FROM work.subgroup_trait_counts
),
subgroup_trait_totals_with_cluster_with AS (
  SELECT
    subgroup_trait_totals.index_code,
    subgroup_trait_totals.method,
    subgroup_trait_totals.cluster,
    subgroup_trait_totals.kind,
    subgroup_trait_counts_distinct.variable,
    subgroup_trait_totals.known,
    COALESCE(subgroup_trait_counts.cluster_with, 0) AS cluster_with
  FROM work.subgroup_trait_totals
  INNER JOIN subgroup_trait_counts_distinct
    ON subgroup_trait_totals.index_code = subgroup_trait_counts_distinct.index_code
    AND subgroup_trait_totals.kind = subgroup_trait_counts_distinct.kind
  LEFT OUTER JOIN work.subgroup_trait_counts
    ON subgroup_trait_totals.index_code = subgroup_trait_counts.index_code
    AND subgroup_trait_totals.method = subgroup_trait_counts.method
    AND subgroup_trait_totals.cluster = subgroup_trait_counts.cluster
    AND subgroup_trait_totals.kind = subgroup_trait_counts.kind
    AND subgroup_trait_counts_distinct.variable = subgroup_trait_counts.variable
),
subgroup_trait_totals_with_all_known AS (
  SELECT
    index_code,
    method,
    cluster,
    kind,
    variable,
    known,
    cluster_with,
    SUM(cluster_with) OVER (
      PARTITION BY index_code, method, kind, variable
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS all_with,
    SUM(known) OVER (
      PARTITION BY index_code, method, kind, variable
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS all_known
  FROM subgroup_trait_totals_with_cluster_with
),
subgroup_trait_totals_filtered AS (
  SELECT *
  FROM subgroup_trait_totals_with_all_known
  WHERE cluster >= 0 AND known < all_known AND all_with < all_known AND variable <> 'sex M'
)
SELECT
  subgroup_trait_totals_filtered.index_code,
  subgroup_trait_totals_filtered.method,
  subgroup_trait_totals_filtered.cluster,
  subgroup_trait_totals_filtered.kind,
  subgroup_trait_totals_filtered.variable,
  CASE subgroup_trait_totals_filtered.kind
    WHEN 'sex' THEN 'Female'
    WHEN 'age' THEN REPLACE(subgroup_trait_totals_filtered.variable, 'age', 'Age')
    ELSE features.title
  END AS title,
  subgroup_trait_totals_filtered.cluster_with,
  subgroup_trait_totals_filtered.known - subgroup_trait_totals_filtered.cluster_with AS cluster_without,
  subgroup_trait_totals_filtered.all_with - subgroup_trait_totals_filtered.cluster_with AS rest_with,
  subgroup_trait_totals_filtered.all_known - subgroup_trait_totals_filtered.known - subgroup_trait_totals_filtered.all_with + subgroup_trait_totals_filtered.cluster_with AS rest_without
FROM subgroup_trait_totals_filtered
LEFT OUTER JOIN subgroups.features
  ON subgroup_trait_totals_filtered.index_code = features.index_code
  AND subgroup_trait_totals_filtered.variable = features.feature
