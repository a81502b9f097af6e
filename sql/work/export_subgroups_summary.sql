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

SELECT
  t10.*
  EXCLUDE (tells)
FROM (
  SELECT
    t9.index_code,
    t9.method,
    t9.cluster,
    CASE
      WHEN t9.supported AND (
        t9.tells IS NULL
      )
      THEN t9.label
      ELSE NULL
    END AS label,
    t9.persons,
    t9.consensus,
    t9.p_value,
    t9.p_value_kind,
    t9.supported,
    t9.codes_per_person,
    t9.mean_age,
    t9.women,
    t9.tells
  FROM (
    SELECT
      summary.index_code,
      summary.method,
      summary.cluster,
      summary.label,
      summary.persons,
      summary.consensus,
      summary.p_value,
      summary.p_value_kind,
      summary.supported,
      summary.codes_per_person,
      summary.mean_age,
      summary.women,
      t8.tells
    FROM subgroups.summary AS summary
    LEFT OUTER JOIN (
      SELECT DISTINCT
        t6.index_code,
        t6.method,
        t6.cluster,
        t6.label AS tells
      FROM (
        SELECT
          summary.index_code,
          summary.method,
          summary.cluster,
          summary.label,
          summary.persons,
          summary.consensus,
          summary.p_value,
          summary.p_value_kind,
          summary.supported,
          summary.codes_per_person,
          summary.mean_age,
          summary.women,
          t5.variable
        FROM subgroups.summary AS summary
        INNER JOIN (
          SELECT
            t3.index_code,
            t3.method,
            t3.cluster,
            t3.variable
          FROM (
            SELECT
              *
            FROM subgroups.contingency AS contingency
            WHERE
              contingency.kind = 'diagnosis'
              AND contingency.cluster_with < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
          ) AS t3
        ) AS t5
          ON summary.index_code = t5.index_code
          AND summary.method = t5.method
          AND summary.cluster = t5.cluster
      ) AS t6
      WHERE
        CONTAINS(t6.label, t6.variable)
    ) AS t8
      ON summary.index_code = t8.index_code
      AND summary.method = t8.method
      AND summary.cluster = t8.cluster
  ) AS t9
) AS t10
