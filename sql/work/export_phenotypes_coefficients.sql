-- work.export_phenotypes_coefficients: view, version 1, compiled from models/phenotypes/exports.py
-- The coefficients of enough persons.
-- Reads: phenotypes.coefficients
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   target [TEXT] The item that is predicted.
--   decibans [DOUBLE] The coefficient of multinomial naive Bayes. A target is predicted when those of a person's features and prior_decibans sum to more than 0.
--   prior_decibans [DOUBLE] 10 log10 of the odds of the target in the cohort.
--   evidence_decibans [DOUBLE] 10 log10 of P(feature | target) / P(feature | no target), lightly smoothed.
--   evidence [TEXT] Jeffreys' label for evidence_decibans: substantial above 5, strong above 10, very strong above 15, decisive above 20, else none; too few persons where it rests on under 5.
--   persons [INT] Persons to whom the feature is assigned and who have the target, new or not.
--   feature_persons [INT] Persons to whom the feature is assigned.
--   target_persons [BIGINT] Persons of the cohort who have the target.
--   other_persons [BIGINT] Persons of the cohort who lack the target.

SELECT *
FROM phenotypes.coefficients
WHERE persons >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
