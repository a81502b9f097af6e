-- work.export_phenotypes_balance: view, version 1, compiled from models/phenotypes/exports.py
-- The controls give the exact number of sets, so where a matched level is small, the next smallest is hidden.
-- Reads: work.balance_levels
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   variable [TEXT] age, categories (diagnosis categories in the feature period), hospital_days, sex or region.
--   level [TEXT] The sex or region; null for the other variables.
--   persons [BIGINT] Persons of the arm; for a mean, those who have a value.
--   cases [BIGINT] Persons of the arm who have this sex or region; null for the other variables.
--   mean [DOUBLE] The mean, or the share with this sex or region.
--   sd [DOUBLE] Its standard deviation.
--   standardised_difference [DOUBLE] The arm's mean less that of the smaller arm, over the root of their mean variance. Within 0.1 of 0 is usually called balanced.
--   fewest [BIGINT] The fewest persons in any of the feature's synergies, or in any arm.
--   least_cases [BIGINT] The fewest cases in any arm.
--   same_share [BOOLEAN] Whether the level has the same share in every arm.
--   least_side [BIGINT] The fewest persons, if any, in or outside the level in any arm.
--   per_set [BIGINT] The arm's persons in a set, if the variable is matched exactly; otherwise 1.
--   counted_as [TEXT] The arm whose count this one follows from.
--   unmatched_persons [BIGINT] The arm's persons before matching.
--   smaller_cases [BIGINT] least_side after matching; 1 for a level that is hidden to cover a small one.
--   case_sets [BIGINT] Cases over per_set.

WITH balance_levels_with_smaller_cases AS (
  SELECT
    index_code,
    stage,
    arm,
    variable,
    level,
    persons,
    cases,
    CASE WHEN level IS NULL THEN mean END AS mean,
    CASE WHEN level IS NULL THEN sd END AS sd,
    CASE WHEN level IS NULL THEN standardised_difference END AS standardised_difference,
    fewest,
    least_cases,
    same_share,
    least_side,
    CASE
      WHEN stage = 'after'
      AND BOOL_AND(CAST(same_share AS BOOLEAN)) OVER (
        PARTITION BY index_code, stage, variable
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) THEN CAST(FLOOR((persons) / (fewest)) AS BIGINT)
      ELSE 1
    END AS per_set,
    CASE
      WHEN stage = 'after'
      AND BOOL_AND(CAST(same_share AS BOOLEAN)) OVER (
        PARTITION BY index_code, stage, variable
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) THEN 'smaller'
      ELSE arm
    END AS counted_as,
    CASE WHEN stage = 'before' THEN persons END AS unmatched_persons,
    CASE
      WHEN stage = 'before' THEN NULL
      ELSE CASE
        WHEN MIN(least_side) OVER (
          PARTITION BY index_code, stage, variable
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
        AND least_cases = MIN(least_cases) FILTER(WHERE
          least_cases >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) OVER (
          PARTITION BY index_code, stage, variable
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) THEN 1
        ELSE least_side
      END
    END AS smaller_cases
  FROM work.balance_levels
)
SELECT
  index_code,
  stage,
  arm,
  variable,
  level,
  persons,
  cases,
  mean,
  sd,
  standardised_difference,
  fewest,
  least_cases,
  same_share,
  least_side,
  per_set,
  counted_as,
  unmatched_persons,
  smaller_cases,
  CAST(FLOOR((cases) / (per_set)) AS BIGINT) AS case_sets
FROM balance_levels_with_smaller_cases
