-- work.subgroup_rank_sums: table, version 1, compiled from models/subgroups/traits.py
-- What the Mann-Whitney test needs, where the cluster and the rest both have enough values.
-- Reads: settings.subgroup_labs, subgroups.members, work.subgroup_lab_ranks
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the values. Each unit of a test is compared on its own.
--   cluster_persons [BIGINT] Persons in the cluster who have a value.
--   rest_persons [BIGINT] Other persons of the index disease, outliers included, who have a value.
--   lower_quartile [DOUBLE] First quartile in the cluster.
--   median [DOUBLE] Median in the cluster.
--   upper_quartile [DOUBLE] Third quartile in the cluster.
--   overall_median [DOUBLE] Median of all persons of the index disease.
--   u_statistic [DOUBLE] Mann-Whitney U: pairs in which the cluster's value is the larger, with ties as half.
--   ties [DOUBLE] The sum of t^3 - t over the sizes t of all groups of tied values.

SELECT
  t12.index_code,
  t12.method,
  t12.cluster,
  t12.test,
  t12.unit,
  t12.cluster_persons,
  t12.persons - t12.cluster_persons AS rest_persons,
  t12.lower_quartile,
  t12.median,
  t12.upper_quartile,
  t12.overall_median,
  t12.rank_sum - (
    (
      t12.cluster_persons * (
        t12.cluster_persons + 1
      )
    ) / 2
  ) AS u_statistic,
  t12.ties
FROM (
  SELECT
    t11.index_code,
    t11.method,
    t11.cluster,
    t11.test,
    t11.unit,
    t11.cluster_persons,
    t11.rank_sum,
    t11.lower_quartile,
    t11.median,
    t11.upper_quartile,
    t8.persons,
    t8.ties,
    t8.overall_median,
    subgroup_labs.lab_tests,
    subgroup_labs.lab_window_months,
    subgroup_labs.lab_min_persons
  FROM (
    SELECT
      t9.index_code,
      t9.method,
      t9.cluster,
      t9.test,
      t9.unit,
      COUNT(*) AS cluster_persons,
      SUM(t9.mid_rank) AS rank_sum,
      QUANTILE_CONT(t9.value, 0.25) AS lower_quartile,
      QUANTILE_CONT(t9.value, 0.5) AS median,
      QUANTILE_CONT(t9.value, 0.75) AS upper_quartile
    FROM (
      SELECT
        t6.index_code,
        t6.method,
        t6.cluster,
        t6.person_key,
        t6.person_id,
        subgroup_lab_ranks.test,
        subgroup_lab_ranks.unit,
        subgroup_lab_ranks.value,
        subgroup_lab_ranks.tied,
        subgroup_lab_ranks.mid_rank
      FROM (
        SELECT
          *
        FROM subgroups.members AS members
        WHERE
          members.cluster >= 0
      ) AS t6
      INNER JOIN work.subgroup_lab_ranks AS subgroup_lab_ranks
        ON t6.index_code = subgroup_lab_ranks.index_code AND t6.person_key = subgroup_lab_ranks.person_key
    ) AS t9
    GROUP BY
      1,
      2,
      3,
      4,
      5
  ) AS t11
  INNER JOIN (
    SELECT
      subgroup_lab_ranks_2.index_code,
      subgroup_lab_ranks_2.test,
      subgroup_lab_ranks_2.unit,
      COUNT(*) AS persons,
      CAST(SUM((
        subgroup_lab_ranks_2.tied * subgroup_lab_ranks_2.tied
      ) - 1) AS DOUBLE) AS ties,
      QUANTILE_CONT(subgroup_lab_ranks_2.value, 0.5) AS overall_median
    FROM work.subgroup_lab_ranks AS subgroup_lab_ranks_2
    GROUP BY
      1,
      2,
      3
  ) AS t8
    ON t11.index_code = t8.index_code
    AND t11.test = t8.test
    AND t11.unit = t8.unit
  CROSS JOIN settings.subgroup_labs AS subgroup_labs
) AS t12
WHERE
  LEAST(t12.cluster_persons, t12.persons - t12.cluster_persons) >= t12.lab_min_persons
