-- work.phenotype_floor: view, version 2, compiled from models/phenotypes/items.py
-- The floor on targets: the highest one up to the usual that gives enough of them, and not below the lowest.
-- Reads: settings.phenotype_targets, work.phenotype_eligible
--   max_targets [INT] This many of the commonest items are predicted.
--   fold_floor [BIGINT] The fewest persons that a target must have in every fold.

WITH phenotype_eligible_with_place AS (
  SELECT
    least_in_fold,
    ROW_NUMBER() OVER (
      ORDER BY least_in_fold DESC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 + 1 AS place
  FROM work.phenotype_eligible
)
SELECT
  phenotype_targets.max_targets,
  GREATEST(
    LEAST(COALESCE(phenotype_eligible_with_place.least_in_fold, 0), phenotype_targets.usual_floor),
    phenotype_targets.lowest_floor
  ) AS fold_floor
FROM settings.phenotype_targets
LEFT OUTER JOIN phenotype_eligible_with_place
  ON phenotype_eligible_with_place.place = phenotype_targets.max_targets
