-- phenotypes.features: view, version 2, compiled from models/phenotypes/naive_bayes.py
-- The features of the selected model.
-- Reads: phenotypes.trials, work.phenotype_model_features
--   feature_key [INT] The feature's place in the order of assignment, from 0. Not stable.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   size [INT] Number of items.
--   support [INT] Persons who have all of its items in the feature period.
--   min_idp [DOUBLE] The set's minIDP in bits; 0 for a single item.
--   persons [INT] Persons to whom the feature is assigned.

WITH trials_filtered AS (
  SELECT *
  FROM phenotypes.trials
  WHERE selected
),
phenotype_model_features_joined AS (
  SELECT
    phenotype_model_features.model_order,
    phenotype_model_features.feature_key,
    phenotype_model_features.feature,
    phenotype_model_features.size,
    phenotype_model_features.support,
    phenotype_model_features.min_idp,
    phenotype_model_features.persons
  FROM work.phenotype_model_features
  SEMI JOIN trials_filtered ON phenotype_model_features.model_order = trials_filtered.model_order
)
SELECT phenotype_model_features_joined.* EXCLUDE (model_order)
FROM phenotype_model_features_joined
