-- phenotypes.targets: table, version 1, compiled from models/phenotypes/cohort.py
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

SELECT
  t7.target_key,
  t7.target,
  t7.category,
  t7.item_key,
  t7.feature_persons,
  t7.persons,
  t7.least_in_fold,
  t7.fold_floor
FROM (
  SELECT
    t6.item_key,
    t6.item,
    t6.category,
    t6.feature_persons,
    t6.persons,
    t6.least_in_fold,
    t6.max_targets,
    t6.fold_floor,
    CAST(ROW_NUMBER() OVER (
      ORDER BY t6.persons DESC, t6.item_key ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS INT) AS target_key,
    t6.item AS target
  FROM (
    SELECT
      items.item_key,
      items.item,
      items.category,
      items.feature_persons,
      items.persons,
      phenotype_eligible.least_in_fold,
      phenotype_floor.max_targets,
      phenotype_floor.fold_floor
    FROM phenotypes.items AS items
    INNER JOIN work.phenotype_eligible AS phenotype_eligible
      ON items.item_key = phenotype_eligible.item_key
    INNER JOIN work.phenotype_floor AS phenotype_floor
      ON phenotype_eligible.least_in_fold >= phenotype_floor.fold_floor
  ) AS t6
) AS t7
WHERE
  t7.target_key < t7.max_targets
