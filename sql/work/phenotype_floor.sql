-- work.phenotype_floor: view, version 1, compiled from models/phenotypes/cohort.py
-- The floor on targets: the highest one up to the usual that gives enough of them, and not below the lowest.
-- Reads: settings.phenotype_targets, work.phenotype_eligible
--   max_targets [INT] This many of the commonest items are predicted.
--   fold_floor [BIGINT] The fewest persons that a target must have in every fold.

SELECT
  phenotype_targets.max_targets,
  GREATEST(LEAST(COALESCE(t4.least_in_fold, 0), phenotype_targets.usual_floor), phenotype_targets.lowest_floor) AS fold_floor
FROM settings.phenotype_targets AS phenotype_targets
LEFT OUTER JOIN (
  SELECT
    phenotype_eligible.least_in_fold,
    (
      ROW_NUMBER() OVER (
        ORDER BY phenotype_eligible.least_in_fold DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1
    ) + 1 AS place
  FROM work.phenotype_eligible AS phenotype_eligible
) AS t4
  ON t4.place = phenotype_targets.max_targets
