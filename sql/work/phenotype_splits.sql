-- work.phenotype_splits: view, version 2, compiled from models/phenotypes/itemsets.py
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

WITH phenotype_supports_combined AS (
  SELECT
    size,
    rank_1,
    rank_2,
    rank_3,
    rank_4,
    support,
    rank_1 AS one,
    rank_2 AS rest_0,
    rank_3 AS rest_1,
    rank_4 AS rest_2
  FROM work.phenotype_supports
  WHERE size >= 2
  UNION ALL
  SELECT
    size,
    rank_1,
    rank_2,
    rank_3,
    rank_4,
    support,
    rank_2 AS one,
    rank_1 AS rest_0,
    rank_3 AS rest_1,
    rank_4 AS rest_2
  FROM work.phenotype_supports
  WHERE size >= 2
  UNION ALL
  SELECT
    size,
    rank_1,
    rank_2,
    rank_3,
    rank_4,
    support,
    rank_3 AS one,
    rank_1 AS rest_0,
    rank_2 AS rest_1,
    rank_4 AS rest_2
  FROM work.phenotype_supports
  WHERE size >= 3
  UNION ALL
  SELECT
    size,
    rank_1,
    rank_2,
    rank_3,
    rank_4,
    support,
    rank_4 AS one,
    rank_1 AS rest_0,
    rank_2 AS rest_1,
    rank_3 AS rest_2
  FROM work.phenotype_supports
  WHERE size >= 4
),
phenotype_supports_filtered AS (
  SELECT rank_1 AS rest_0, rank_2 AS rest_1, rank_3 AS rest_2, support AS rest_support
  FROM work.phenotype_supports
  WHERE size < 4
),
cohort_with_persons AS (
  SELECT COUNT(*) AS persons
  FROM phenotypes.cohort
)
SELECT
  phenotype_supports_combined.size,
  phenotype_supports_combined.rank_1,
  phenotype_supports_combined.rank_2,
  phenotype_supports_combined.rank_3,
  phenotype_supports_combined.rank_4,
  phenotype_supports_combined.support,
  phenotype_ranks.support AS item_support,
  phenotype_supports_filtered.rest_support,
  cohort_with_persons.persons
FROM phenotype_supports_combined
INNER JOIN phenotype_supports_filtered
  ON phenotype_supports_combined.rest_0 = phenotype_supports_filtered.rest_0
  AND phenotype_supports_combined.rest_1 = phenotype_supports_filtered.rest_1
  AND phenotype_supports_combined.rest_2 = phenotype_supports_filtered.rest_2
INNER JOIN work.phenotype_ranks ON phenotype_supports_combined.one = phenotype_ranks.rank
CROSS JOIN cohort_with_persons
