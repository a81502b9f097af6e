-- phenotypes.targets: table, version 2, compiled from models/phenotypes/items.py
-- The items that the models predict: the commonest with enough persons in every fold.
-- Reads: phenotypes.items, work.phenotype_eligible, work.phenotype_floor
--   target_key [INT] The target's number in this build, from 0 for the commonest. Not stable.
--   target [TEXT] The item that is predicted.
--   category [TEXT] The diagnosis category.
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   feature_persons [BIGINT] Persons of the cohort who have the item in the feature period.
--   persons [BIGINT] Persons of the cohort who have the item by the end of the target period.
--   least_in_fold [BIGINT] Persons with the item in the fold that has the fewest.
--   fold_floor [BIGINT] The fewest persons that a target must have in every fold.

WITH items_with_target_key AS (
  SELECT
    items.item_key,
    items.category,
    items.feature_persons,
    items.persons,
    phenotype_eligible.least_in_fold,
    phenotype_floor.max_targets,
    phenotype_floor.fold_floor,
    CAST(ROW_NUMBER() OVER (
      ORDER BY items.persons DESC, items.item_key ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS INT) AS target_key,
    items.item AS target
  FROM phenotypes.items
  INNER JOIN work.phenotype_eligible ON items.item_key = phenotype_eligible.item_key
  INNER JOIN work.phenotype_floor ON phenotype_eligible.least_in_fold >= phenotype_floor.fold_floor
)
SELECT target_key, target, category, item_key, feature_persons, persons, least_in_fold, fold_floor
FROM items_with_target_key
WHERE target_key < max_targets
