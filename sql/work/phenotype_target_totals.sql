-- work.phenotype_target_totals: table, version 2, compiled from models/phenotypes/naive_bayes.py
-- What the coefficients of one target have in common.
-- Reads: phenotypes.cohort, phenotypes.targets, phenotypes.trials, work.phenotype_counts, work.phenotype_person_features
--   target_key [INT] The target's number in phenotypes.targets.
--   target [TEXT] The item that is predicted.
--   alpha [DOUBLE] The smoothing of naive Bayes.
--   target_persons [BIGINT] Persons of the cohort who have the target.
--   other_persons [BIGINT] Persons of the cohort who lack the target.
--   offset_decibans [DOUBLE] The part of naive Bayes' coefficients that all features share for this target.
--   prior_decibans [DOUBLE] 10 log10 of the odds of the target in the cohort.

WITH trials_filtered AS (
  SELECT alpha, features
  FROM phenotypes.trials
  WHERE selected
),
phenotype_person_features_with_among_all AS (
  SELECT COUNT(*) AS among_all
  FROM work.phenotype_person_features
),
cohort_with_members AS (
  SELECT COUNT(*) AS members
  FROM phenotypes.cohort
),
phenotype_counts_by_target AS (
  SELECT target_key, SUM(persons) AS among_cases
  FROM work.phenotype_counts
  GROUP BY 1
)
SELECT
  targets.target_key,
  targets.target,
  trials_filtered.alpha,
  targets.persons AS target_persons,
  cohort_with_members.members - targets.persons AS other_persons,
  LOG(
    (
      phenotype_person_features_with_among_all.among_all - COALESCE(phenotype_counts_by_target.among_cases, 0) + trials_filtered.alpha * trials_filtered.features
    ) / (
      COALESCE(phenotype_counts_by_target.among_cases, 0) + trials_filtered.alpha * trials_filtered.features
    )
  ) * 10 AS offset_decibans,
  LOG(targets.persons / (cohort_with_members.members - targets.persons)) * 10 AS prior_decibans
FROM phenotypes.targets
CROSS JOIN trials_filtered
CROSS JOIN phenotype_person_features_with_among_all
CROSS JOIN cohort_with_members
LEFT OUTER JOIN phenotype_counts_by_target ON targets.target_key = phenotype_counts_by_target.target_key
