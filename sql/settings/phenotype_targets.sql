-- settings.phenotype_targets: table, version 1, compiled from models/phenotypes/cohort.py
-- How the targets are chosen. One row, or none if there is nothing to predict.
-- Keys: folds, max_targets
--   folds [INTEGER] Folds of the cross-validation.
--   max_targets [INTEGER] This many of the commonest items are predicted.
--   usual_floor [INTEGER] The fewest persons with a target in every fold.
--   lowest_floor [INTEGER] How far that floor is lowered where it gives too few targets.

-- A Python step fills this table.
