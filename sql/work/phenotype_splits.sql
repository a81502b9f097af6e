-- work.phenotype_splits: view, version 1, compiled from models/phenotypes/itemsets.py
-- The margins of the 2x2 table of each item of a set against the rest of that set.
-- Reads: phenotypes.cohort, work.phenotype_ranks, work.phenotype_supports
--   size [INT] Number of items.
--   rank_1 [INT] Rank of the set's rarest item.
--   rank_2 [INT] Rank of its second rarest item, or 0.
--   rank_3 [INT] Rank of its third rarest item, or 0.
--   rank_4 [INT] Rank of its fourth rarest item, or 0.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.
--   item_support [BIGINT] Persons who have the one item.
--   rest_support [BIGINT] Persons who have all the other items.
--   persons [BIGINT] Persons in the cohort.

SELECT
  t16.size,
  t16.rank_1,
  t16.rank_2,
  t16.rank_3,
  t16.rank_4,
  t16.support,
  t10.item_support,
  t12.rest_support,
  t11.persons
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        phenotype_supports.size,
        phenotype_supports.rank_1,
        phenotype_supports.rank_2,
        phenotype_supports.rank_3,
        phenotype_supports.rank_4,
        phenotype_supports.support,
        phenotype_supports.rank_1 AS one,
        phenotype_supports.rank_2 AS rest_0,
        phenotype_supports.rank_3 AS rest_1,
        phenotype_supports.rank_4 AS rest_2
      FROM work.phenotype_supports AS phenotype_supports
      WHERE
        phenotype_supports.size >= 2
    ) AS t6
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        phenotype_supports.size,
        phenotype_supports.rank_1,
        phenotype_supports.rank_2,
        phenotype_supports.rank_3,
        phenotype_supports.rank_4,
        phenotype_supports.support,
        phenotype_supports.rank_2 AS one,
        phenotype_supports.rank_1 AS rest_0,
        phenotype_supports.rank_3 AS rest_1,
        phenotype_supports.rank_4 AS rest_2
      FROM work.phenotype_supports AS phenotype_supports
      WHERE
        phenotype_supports.size >= 2
    ) AS t7
  ) AS t13
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        phenotype_supports.size,
        phenotype_supports.rank_1,
        phenotype_supports.rank_2,
        phenotype_supports.rank_3,
        phenotype_supports.rank_4,
        phenotype_supports.support,
        phenotype_supports.rank_3 AS one,
        phenotype_supports.rank_1 AS rest_0,
        phenotype_supports.rank_2 AS rest_1,
        phenotype_supports.rank_4 AS rest_2
      FROM work.phenotype_supports AS phenotype_supports
      WHERE
        phenotype_supports.size >= 3
    ) AS t8
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        phenotype_supports.size,
        phenotype_supports.rank_1,
        phenotype_supports.rank_2,
        phenotype_supports.rank_3,
        phenotype_supports.rank_4,
        phenotype_supports.support,
        phenotype_supports.rank_4 AS one,
        phenotype_supports.rank_1 AS rest_0,
        phenotype_supports.rank_2 AS rest_1,
        phenotype_supports.rank_3 AS rest_2
      FROM work.phenotype_supports AS phenotype_supports
      WHERE
        phenotype_supports.size >= 4
    ) AS t9
  ) AS t14
) AS t16
INNER JOIN (
  SELECT
    phenotype_supports.rank_1 AS rest_0,
    phenotype_supports.rank_2 AS rest_1,
    phenotype_supports.rank_3 AS rest_2,
    phenotype_supports.support AS rest_support
  FROM work.phenotype_supports AS phenotype_supports
  WHERE
    phenotype_supports.size < 4
) AS t12
  ON t16.rest_0 = t12.rest_0
  AND t16.rest_1 = t12.rest_1
  AND t16.rest_2 = t12.rest_2
INNER JOIN (
  SELECT
    phenotype_ranks.rank AS one,
    phenotype_ranks.support AS item_support
  FROM work.phenotype_ranks AS phenotype_ranks
) AS t10
  ON t16.one = t10.one
CROSS JOIN (
  SELECT
    COUNT(*) AS persons
  FROM phenotypes.cohort AS cohort
) AS t11
