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

SELECT
  t1.index_code,
  t1.stage,
  t1.arm,
  t1.variable,
  t1.level,
  t1.persons,
  t1.cases,
  t1.mean,
  t1.sd,
  t1.standardised_difference,
  t1.fewest,
  t1.least_cases,
  t1.same_share,
  t1.least_side,
  t1.per_set,
  t1.counted_as,
  t1.unmatched_persons,
  t1.smaller_cases,
  CAST(FLOOR((
    t1.cases
  ) / (
    t1.per_set
  )) AS BIGINT) AS case_sets
FROM (
  SELECT
    balance_levels.index_code,
    balance_levels.stage,
    balance_levels.arm,
    balance_levels.variable,
    balance_levels.level,
    balance_levels.persons,
    balance_levels.cases,
    CASE WHEN balance_levels.level IS NULL THEN balance_levels.mean ELSE NULL END AS mean,
    CASE WHEN balance_levels.level IS NULL THEN balance_levels.sd ELSE NULL END AS sd,
    CASE WHEN balance_levels.level IS NULL THEN balance_levels.standardised_difference ELSE NULL END AS standardised_difference,
    balance_levels.fewest,
    balance_levels.least_cases,
    balance_levels.same_share,
    balance_levels.least_side,
    CASE
      WHEN (
        balance_levels.stage = 'after'
      )
      AND BOOL_AND(CAST(balance_levels.same_share AS BOOLEAN)) OVER (
        PARTITION BY balance_levels.index_code, balance_levels.stage, balance_levels.variable
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      )
      THEN CAST(FLOOR((
        balance_levels.persons
      ) / (
        balance_levels.fewest
      )) AS BIGINT)
      ELSE 1
    END AS per_set,
    CASE
      WHEN (
        balance_levels.stage = 'after'
      )
      AND BOOL_AND(CAST(balance_levels.same_share AS BOOLEAN)) OVER (
        PARTITION BY balance_levels.index_code, balance_levels.stage, balance_levels.variable
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      )
      THEN 'smaller'
      ELSE balance_levels.arm
    END AS counted_as,
    CASE WHEN balance_levels.stage = 'before' THEN balance_levels.persons ELSE NULL END AS unmatched_persons,
    CASE
      WHEN balance_levels.stage = 'before'
      THEN NULL
      ELSE CASE
        WHEN (
          MIN(balance_levels.least_side) OVER (
            PARTITION BY balance_levels.index_code, balance_levels.stage, balance_levels.variable
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
          ) < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
        )
        AND (
          balance_levels.least_cases = MIN(balance_levels.least_cases) FILTER(WHERE
            balance_levels.least_cases >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) OVER (
            PARTITION BY balance_levels.index_code, balance_levels.stage, balance_levels.variable
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
          )
        )
        THEN 1
        ELSE balance_levels.least_side
      END
    END AS smaller_cases
  FROM work.balance_levels AS balance_levels
) AS t1
