-- phenotypes.coefficients: view, version 1, compiled from models/phenotypes/naive_bayes.py
-- The selected model, fitted to the whole cohort: one row per feature and target.
-- Reads: phenotypes.features, work.phenotype_counts, work.phenotype_target_totals
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   target [TEXT] The item that is predicted.
--   decibans [DOUBLE] The coefficient of multinomial naive Bayes. A target is predicted when those of a person's features and prior_decibans sum to more than 0.
--   prior_decibans [DOUBLE] 10 log10 of the odds of the target in the cohort.
--   evidence_decibans [DOUBLE] 10 log10 of P(feature | target) / P(feature | no target), lightly smoothed.
--   evidence [TEXT] Jeffreys' label for evidence_decibans: substantial above 5, strong above 10, very strong above 15, decisive above 20, else none; too few persons where it rests on under 5.
--   persons [INT] Persons to whom the feature is assigned and who have the target.
--   feature_persons [INT] Persons to whom the feature is assigned.
--   target_persons [BIGINT] Persons of the cohort who have the target.
--   other_persons [BIGINT] Persons of the cohort who lack the target.

SELECT
  t7.feature,
  t7.target,
  t7.decibans,
  t7.prior_decibans,
  t7.evidence_decibans,
  CASE
    WHEN t7.evidence_decibans <= 5
    THEN 'none'
    WHEN t7.persons < 5
    THEN 'too few persons'
    WHEN t7.evidence_decibans <= 10
    THEN 'substantial'
    WHEN t7.evidence_decibans <= 15
    THEN 'strong'
    WHEN t7.evidence_decibans <= 20
    THEN 'very strong'
    ELSE 'decisive'
  END AS evidence,
  t7.persons,
  t7.feature_persons,
  t7.target_persons,
  t7.other_persons
FROM (
  SELECT
    t6.feature,
    t6.target,
    t6.persons,
    t6.feature_persons,
    t6.alpha,
    t6.target_persons,
    t6.other_persons,
    t6.offset_decibans,
    t6.prior_decibans,
    (
      LOG(
        (
          t6.persons + t6.alpha
        ) / (
          (
            t6.feature_persons - t6.persons
          ) + t6.alpha
        )
      ) * 10
    ) + t6.offset_decibans AS decibans,
    (
      LOG(
        (
          t6.persons + (
            t6.target_persons / (
              t6.target_persons + t6.other_persons
            )
          )
        ) / (
          (
            (
              t6.feature_persons - t6.persons
            ) + 1
          ) - (
            t6.target_persons / (
              t6.target_persons + t6.other_persons
            )
          )
        )
      ) * 10
    ) - t6.prior_decibans AS evidence_decibans
  FROM (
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
    FROM phenotypes.features AS features
    CROSS JOIN work.phenotype_target_totals AS phenotype_target_totals
    LEFT OUTER JOIN work.phenotype_counts AS phenotype_counts
      ON features.feature_key = phenotype_counts.feature_key AND phenotype_target_totals.target_key = phenotype_counts.target_key
  ) AS t6
) AS t7
