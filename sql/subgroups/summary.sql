-- subgroups.summary: table, version 1, compiled from models/subgroups/traits.py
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

SELECT
  subgroup_sizes.index_code,
  subgroup_sizes.method,
  subgroup_sizes.cluster,
  CASE
    WHEN subgroup_sizes.cluster < 0
    THEN 'Outliers'
    ELSE COALESCE(
      t14.marks,
      CASE
        WHEN subgroup_sizes.codes_per_person < (
          t12.usual_codes * 0.9
        )
        THEN 'Few other diagnoses'
        ELSE 'No marked diagnosis'
      END
    )
  END AS label,
  subgroup_sizes.persons,
  t11.consensus,
  t11.p_value,
  t11.p_value_kind,
  t6.supported,
  subgroup_sizes.codes_per_person,
  subgroup_sizes.mean_age,
  subgroup_sizes.women
FROM work.subgroup_sizes AS subgroup_sizes
INNER JOIN (
  SELECT
    subgroup_sizes_2.index_code,
    SUM(subgroup_sizes_2.codes_per_person * subgroup_sizes_2.persons) / SUM(subgroup_sizes_2.persons) AS usual_codes
  FROM work.subgroup_sizes AS subgroup_sizes_2
  GROUP BY
    1
) AS t12
  ON subgroup_sizes.index_code = t12.index_code
INNER JOIN (
  SELECT
    structure.index_code,
    structure.supported
  FROM subgroups.structure AS structure
) AS t6
  ON subgroup_sizes.index_code = t6.index_code
LEFT OUTER JOIN (
  SELECT
    t7.index_code,
    t7.method,
    t7.cluster,
    LISTAGG(
      
        t7.variable || COALESCE(' ' || NULLIF(t7.title, ''), ''),
        '; ' ORDER BY t7.place ASC
      
    ) AS marks
  FROM (
    SELECT
      *
    FROM work.subgroup_markers AS subgroup_markers
    WHERE
      subgroup_markers.place < 3
  ) AS t7
  GROUP BY
    1,
    2,
    3
) AS t14
  ON subgroup_sizes.index_code = t14.index_code
  AND subgroup_sizes.method = t14.method
  AND subgroup_sizes.cluster = t14.cluster
LEFT OUTER JOIN (
  SELECT
    t8.*
    EXCLUDE (persons)
  FROM (
    SELECT
      *
    FROM subgroups.stability AS stability
    WHERE
      stability.cluster >= 0
  ) AS t8
) AS t11
  ON subgroup_sizes.index_code = t11.index_code
  AND subgroup_sizes.method = t11.method
  AND subgroup_sizes.cluster = t11.cluster
