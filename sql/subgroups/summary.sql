-- subgroups.summary: table, version 2, compiled from models/subgroups/traits.py
-- One row per cluster, and one for the outliers. Clusters are findings only where supported is true.
-- Reads: subgroups.stability, subgroups.structure, work.subgroup_markers, work.subgroup_sizes
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   label [TEXT] Up to three diagnoses that mark the cluster most, by their excess over the rest.
--   persons [BIGINT] Persons in the cluster.
--   consensus [DOUBLE] Mean share of the subsamples that put a pair of its members in one cluster, of those with both.
--   p_value [DOUBLE] Permutation p-value of the consensus; null for a cluster that holds everyone.
--   p_value_kind [TEXT] permutations, or upper bound or lower bound where a bound settled the test.
--   supported [BOOLEAN] Whether bic_gain is over threshold.
--   codes_per_person [DOUBLE] Mean number of distinct diagnoses in the window, with the index disease.
--   mean_age [DOUBLE] Mean age at the index date.
--   women [BIGINT] Women in the cluster.
--   jaccard [DOUBLE] Mean Jaccard index of the cluster with its best match in each subsample.

WITH subgroup_sizes_by_index_code AS (
  SELECT index_code, SUM(codes_per_person * persons) / SUM(persons) AS usual_codes
  FROM work.subgroup_sizes
  GROUP BY 1
),
structure_rows AS (
  SELECT index_code, supported
  FROM subgroups.structure
),
subgroup_markers_by_cluster AS (
  SELECT
    index_code,
    method,
    cluster,
    LISTAGG(variable || COALESCE(' ' || NULLIF(title, ''), ''), '; ' ORDER BY place ASC) AS marks
  FROM work.subgroup_markers
  WHERE place < 3
  GROUP BY 1, 2, 3
),
stability_filtered AS (
  SELECT *
  FROM subgroups.stability
  WHERE cluster >= 0
),
stability_rows AS (
  SELECT stability_filtered.* EXCLUDE (persons)
  FROM stability_filtered
)
SELECT
  subgroup_sizes.index_code,
  subgroup_sizes.method,
  subgroup_sizes.cluster,
  CASE
    WHEN subgroup_sizes.cluster < 0 THEN 'Outliers'
    ELSE COALESCE(
      subgroup_markers_by_cluster.marks,
      CASE
        WHEN subgroup_sizes.codes_per_person < subgroup_sizes_by_index_code.usual_codes * 0.9 THEN 'Few other diagnoses'
        ELSE 'No marked diagnosis'
      END
    )
  END AS label,
  subgroup_sizes.persons,
  stability_rows.consensus,
  stability_rows.p_value,
  stability_rows.p_value_kind,
  structure_rows.supported,
  subgroup_sizes.codes_per_person,
  subgroup_sizes.mean_age,
  subgroup_sizes.women,
  stability_rows.jaccard
FROM work.subgroup_sizes
INNER JOIN subgroup_sizes_by_index_code ON subgroup_sizes.index_code = subgroup_sizes_by_index_code.index_code
INNER JOIN structure_rows ON subgroup_sizes.index_code = structure_rows.index_code
LEFT OUTER JOIN subgroup_markers_by_cluster
  ON subgroup_sizes.index_code = subgroup_markers_by_cluster.index_code
  AND subgroup_sizes.method = subgroup_markers_by_cluster.method
  AND subgroup_sizes.cluster = subgroup_markers_by_cluster.cluster
LEFT OUTER JOIN stability_rows
  ON subgroup_sizes.index_code = stability_rows.index_code
  AND subgroup_sizes.method = stability_rows.method
  AND subgroup_sizes.cluster = stability_rows.cluster
