-- work.phenotype_target_totals: table, version 1, compiled from models/phenotypes/naive_bayes.py
-- What the coefficients of one target have in common.
-- Reads: phenotypes.cohort, phenotypes.targets, phenotypes.trials, work.phenotype_counts, work.phenotype_person_features
--   target_key [INT] The target's number in phenotypes.targets.
--   target [TEXT] The item that is predicted.
--   alpha [DOUBLE] The smoothing of naive Bayes.
--   target_persons [BIGINT] Persons of the cohort who have the target.
--   other_persons [BIGINT] Persons of the cohort who lack the target.
--   offset_decibans [DOUBLE] The part of naive Bayes' coefficients that all features share for this target.
--   prior_decibans [DOUBLE] 10 log10 of the odds of the target in the cohort.

SELECT
  targets.target_key,
  targets.target,
  t9.alpha,
  targets.persons AS target_persons,
  t11.members - targets.persons AS other_persons,
  LOG(
    (
      (
        t10.among_all - COALESCE(t13.among_cases, 0)
      ) + (
        t9.alpha * t9.features
      )
    ) / (
      COALESCE(t13.among_cases, 0) + (
        t9.alpha * t9.features
      )
    )
  ) * 10 AS offset_decibans,
  LOG(targets.persons / (
    t11.members - targets.persons
  )) * 10 AS prior_decibans
FROM phenotypes.targets AS targets
CROSS JOIN (
  SELECT
    trials.alpha,
    trials.features
  FROM phenotypes.trials AS trials
  WHERE
    trials.selected
) AS t9
CROSS JOIN (
  SELECT
    COUNT(*) AS among_all
  FROM work.phenotype_person_features AS phenotype_person_features
) AS t10
CROSS JOIN (
  SELECT
    COUNT(*) AS members
  FROM phenotypes.cohort AS cohort
) AS t11
LEFT OUTER JOIN (
  SELECT
    phenotype_counts.target_key,
    SUM(phenotype_counts.persons) AS among_cases
  FROM work.phenotype_counts AS phenotype_counts
  GROUP BY
    1
) AS t13
  ON targets.target_key = t13.target_key
