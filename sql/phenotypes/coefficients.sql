-- phenotypes.coefficients: view, version 2, compiled from models/phenotypes/naive_bayes.py
-- The selected model, fitted to the whole cohort: one row per feature and target.
-- Reads: phenotypes.features, work.phenotype_counts, work.phenotype_target_totals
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

WITH features_with_persons AS (
  SELECT
    features.feature,
    phenotype_target_totals.target,
    COALESCE(phenotype_counts.persons, 0) AS persons,
    features.persons AS feature_persons,
    phenotype_target_totals.alpha,
    phenotype_target_totals.target_persons,
    phenotype_target_totals.other_persons,
    phenotype_target_totals.offset_decibans,
    phenotype_target_totals.prior_decibans
  FROM phenotypes.features
  CROSS JOIN work.phenotype_target_totals
  LEFT OUTER JOIN work.phenotype_counts
    ON features.feature_key = phenotype_counts.feature_key
    AND phenotype_target_totals.target_key = phenotype_counts.target_key
),
features_with_evidence_decibans AS (
  SELECT
    feature,
    target,
    persons,
    feature_persons,
    target_persons,
    other_persons,
    prior_decibans,
    LOG((persons + alpha) / (feature_persons - persons + alpha)) * 10 + offset_decibans AS decibans,
    LOG(
      (
        persons + target_persons / (target_persons + other_persons)
      ) / (feature_persons - persons + 1 - target_persons / (target_persons + other_persons))
    ) * 10 - prior_decibans AS evidence_decibans
  FROM features_with_persons
)
SELECT
  feature,
  target,
  decibans,
  prior_decibans,
  evidence_decibans,
  CASE
    WHEN evidence_decibans <= 5 THEN 'none'
    WHEN persons < 5 THEN 'too few persons'
    WHEN evidence_decibans <= 10 THEN 'substantial'
    WHEN evidence_decibans <= 15 THEN 'strong'
    WHEN evidence_decibans <= 20 THEN 'very strong'
    ELSE 'decisive'
  END AS evidence,
  persons,
  feature_persons,
  target_persons,
  other_persons
FROM features_with_evidence_decibans
