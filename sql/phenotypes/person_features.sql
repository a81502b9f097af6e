-- phenotypes.person_features: view, version 2, compiled from models/phenotypes/naive_bayes.py
-- The features that the selected model assigns to each person. No two of a person's features share an item.
-- Reads: phenotypes.cohort, phenotypes.features, work.phenotype_person_features
--   person_id [TEXT] The person's id, exactly as given.
--   feature [TEXT] A set of items, sorted and joined by spaces.

SELECT cohort.person_id, features.feature
FROM work.phenotype_person_features
INNER JOIN phenotypes.cohort ON phenotype_person_features.person_key = cohort.person_key
INNER JOIN phenotypes.features ON phenotype_person_features.feature_key = features.feature_key
