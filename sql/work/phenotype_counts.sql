-- work.phenotype_counts: table, version 1, compiled from models/phenotypes/naive_bayes.py
-- Persons with a feature of the selected model and a target, where there are any.
--   feature_key [INTEGER] The feature's place in the order of assignment, from 0. Not stable.
--   target_key [INTEGER] The target's number in phenotypes.targets.
--   persons [INTEGER] Persons to whom the feature is assigned and who have the target.

-- A Python step fills this table.
