-- work.phenotype_eligible: portable table, version 1, compiled from models/phenotypes/cohort.py
-- The items that can be predicted: every fold has persons with them and persons without.
-- Reads: phenotypes.cohort, settings.phenotype_targets, work.phenotype_holdings
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   least_in_fold [BIGINT] Persons with the item in the fold that has the fewest.

SELECT
  t13.item_key,
  t13.least_in_fold
FROM (
  SELECT
    t11.item_key,
    MIN(t11.holders) AS least_in_fold,
    COUNT(*) AS folds
  FROM (
    SELECT
      t10.item_key,
      t10.fold,
      t10.holders,
      t7.fold AS fold_right,
      t7.members
    FROM (
      SELECT
        t8.item_key,
        t8.fold,
        COUNT(*) AS holders
      FROM (
        SELECT
          phenotype_holdings.item_key,
          cohort.fold
        FROM work.phenotype_holdings AS phenotype_holdings
        INNER JOIN phenotypes.cohort AS cohort
          ON phenotype_holdings.person_key = cohort.person_key
      ) AS t8
      GROUP BY
        1,
        2
    ) AS t10
    INNER JOIN (
      SELECT
        cohort_2.fold,
        COUNT(*) AS members
      FROM phenotypes.cohort AS cohort_2
      GROUP BY
        1
    ) AS t7
      ON t10.fold = t7.fold AND t10.holders < t7.members
  ) AS t11
  GROUP BY
    1
) AS t13
INNER JOIN settings.phenotype_targets AS phenotype_targets
  ON t13.folds = phenotype_targets.folds
