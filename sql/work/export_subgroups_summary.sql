-- work.export_subgroups_summary: view, version 1, compiled from models/subgroups/exports.py
-- The clusters. A label is kept only if each diagnosis that it names has a count that may be shown.
-- Reads: subgroups.contingency, subgroups.summary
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

WITH contingency_filtered AS (
  SELECT *
  FROM subgroups.contingency
  WHERE kind = 'diagnosis' AND cluster_with < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
),
summary_distinct AS (
  SELECT DISTINCT summary.index_code, summary.method, summary.cluster, summary.label AS tells
  FROM subgroups.summary
  INNER JOIN contingency_filtered
    ON summary.index_code = contingency_filtered.index_code
    AND summary.method = contingency_filtered.method
    AND summary.cluster = contingency_filtered.cluster
  WHERE CONTAINS(summary.label, contingency_filtered.variable)
),
summary_with_label AS (
  SELECT
    summary.index_code,
    summary.method,
    summary.cluster,
    CASE WHEN summary.supported AND summary_distinct.tells IS NULL THEN summary.label END AS label,
    summary.persons,
    summary.consensus,
    summary.p_value,
    summary.p_value_kind,
    summary.supported,
    summary.codes_per_person,
    summary.mean_age,
    summary.women,
    summary.jaccard,
    summary_distinct.tells
  FROM subgroups.summary
  LEFT OUTER JOIN summary_distinct
    ON summary.index_code = summary_distinct.index_code
    AND summary.method = summary_distinct.method
    AND summary.cluster = summary_distinct.cluster
)
SELECT summary_with_label.* EXCLUDE (tells)
FROM summary_with_label
