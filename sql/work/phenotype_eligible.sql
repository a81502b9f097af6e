-- work.phenotype_eligible: portable table, version 2, compiled from models/phenotypes/items.py
-- The items that can be predicted: every fold has persons with them and persons without.
-- Reads: phenotypes.cohort, settings.phenotype_targets, work.phenotype_holdings
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   least_in_fold [BIGINT] Persons with the item in the fold that has the fewest.

WITH phenotype_holdings_by_fold AS (
  SELECT phenotype_holdings.item_key, cohort.fold, COUNT(*) AS holders
  FROM work.phenotype_holdings
  INNER JOIN phenotypes.cohort ON phenotype_holdings.person_key = cohort.person_key
  GROUP BY 1, 2
),
cohort_by_fold AS (
  SELECT fold, COUNT(*) AS members
  FROM phenotypes.cohort
  GROUP BY 1
),
phenotype_holdings_by_item AS (
  SELECT
    phenotype_holdings_by_fold.item_key,
    MIN(phenotype_holdings_by_fold.holders) AS least_in_fold,
    COUNT(*) AS folds
  FROM phenotype_holdings_by_fold
  INNER JOIN cohort_by_fold
    ON phenotype_holdings_by_fold.fold = cohort_by_fold.fold
    AND phenotype_holdings_by_fold.holders < cohort_by_fold.members
  GROUP BY 1
)
SELECT phenotype_holdings_by_item.item_key, phenotype_holdings_by_item.least_in_fold
FROM phenotype_holdings_by_item
INNER JOIN settings.phenotype_targets ON phenotype_holdings_by_item.folds = phenotype_targets.folds
