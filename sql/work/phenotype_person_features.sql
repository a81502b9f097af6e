-- work.phenotype_person_features: table, version 1, compiled from models/phenotypes/naive_bayes.py
-- The features that the selected model assigns to each person.
--   person_key [INTEGER] The person's number in store.persons.
--   feature_key [INTEGER] The feature's place in the order of assignment, from 0. Not stable.

-- A Python step fills this table.
