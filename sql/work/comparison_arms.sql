-- work.comparison_arms: view, version 1, compiled from models/phenotypes/comparison_groups.py
-- Everyone who may be matched, for each index code with two phenotypes.
-- Reads: phenotypes.clusters, phenotypes.cohort, phenotypes.groups, work.comparison_holders
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   person_key [INT] The person's number in store.persons.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.

SELECT
  *
FROM (
  SELECT
    comparison_holders.index_code,
    comparison_holders.person_key,
    t11.arm
  FROM work.comparison_holders AS comparison_holders
  INNER JOIN phenotypes.clusters AS clusters
    ON comparison_holders.feature_key = clusters.feature_key
  INNER JOIN (
    SELECT
      *
    FROM phenotypes.groups AS groups
    WHERE
      groups.arm IS NOT NULL
  ) AS t11
    ON comparison_holders.index_code = t11.index_code AND clusters.cluster = t11.cluster
) AS t13
UNION ALL
SELECT
  *
FROM (
  SELECT
    t14.index_code,
    t14.person_key,
    'control' AS arm
  FROM (
    SELECT
      t12.index_code,
      t10.person_key
    FROM (
      SELECT DISTINCT
        groups.index_code
      FROM phenotypes.groups AS groups
      WHERE
        groups.arm IS NOT NULL
    ) AS t12
    CROSS JOIN (
      SELECT
        cohort.person_key
      FROM phenotypes.cohort AS cohort
    ) AS t10
    ANTI JOIN work.comparison_holders AS comparison_holders_2
      ON t12.index_code = comparison_holders_2.index_code AND t10.person_key = comparison_holders_2.person_key
  ) AS t14
) AS t15
