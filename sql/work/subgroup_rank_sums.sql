-- work.subgroup_rank_sums: table, version 2, compiled from models/subgroups/labs.py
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

WITH members_filtered AS (
  SELECT *
  FROM subgroups.members
  WHERE cluster >= 0
),
members_by_unit AS (
  SELECT
    members_filtered.index_code,
    members_filtered.method,
    members_filtered.cluster,
    subgroup_lab_ranks.test,
    subgroup_lab_ranks.unit,
    COUNT(*) AS cluster_persons,
    SUM(subgroup_lab_ranks.mid_rank) AS rank_sum,
    QUANTILE_CONT(subgroup_lab_ranks.value, 0.25) AS lower_quartile,
    QUANTILE_CONT(subgroup_lab_ranks.value, 0.5) AS median,
    QUANTILE_CONT(subgroup_lab_ranks.value, 0.75) AS upper_quartile
  FROM members_filtered
  INNER JOIN work.subgroup_lab_ranks
    ON members_filtered.index_code = subgroup_lab_ranks.index_code
    AND members_filtered.person_key = subgroup_lab_ranks.person_key
  GROUP BY 1, 2, 3, 4, 5
),
subgroup_lab_ranks_by_unit AS (
  SELECT
    index_code,
    test,
    unit,
    COUNT(*) AS persons,
    CAST(SUM(tied * tied - 1) AS DOUBLE) AS ties,
    QUANTILE_CONT(value, 0.5) AS overall_median
  FROM work.subgroup_lab_ranks
  GROUP BY 1, 2, 3
)
SELECT
  members_by_unit.index_code,
  members_by_unit.method,
  members_by_unit.cluster,
  members_by_unit.test,
  members_by_unit.unit,
  members_by_unit.cluster_persons,
  subgroup_lab_ranks_by_unit.persons - members_by_unit.cluster_persons AS rest_persons,
  members_by_unit.lower_quartile,
  members_by_unit.median,
  members_by_unit.upper_quartile,
  subgroup_lab_ranks_by_unit.overall_median,
  members_by_unit.rank_sum - members_by_unit.cluster_persons * (
    members_by_unit.cluster_persons + 1
  ) / 2 AS u_statistic,
  subgroup_lab_ranks_by_unit.ties
FROM members_by_unit
INNER JOIN subgroup_lab_ranks_by_unit
  ON members_by_unit.index_code = subgroup_lab_ranks_by_unit.index_code
  AND members_by_unit.test = subgroup_lab_ranks_by_unit.test
  AND members_by_unit.unit = subgroup_lab_ranks_by_unit.unit
CROSS JOIN settings.subgroup_labs
WHERE
  LEAST(
    members_by_unit.cluster_persons,
    subgroup_lab_ranks_by_unit.persons - members_by_unit.cluster_persons
  ) >= subgroup_labs.lab_min_persons
