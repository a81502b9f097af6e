-- work.export_phenotypes_balance: view, version 1, compiled from models/phenotypes/exports.py
-- The balance table, with the sets behind it. The mean of a level is its share, which is recomputed.
-- Reads: phenotypes.balance, phenotypes.matching
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   variable [TEXT] age, year, sex, region; or the feature period's stays, categories of diagnosis or hospital_days.
--   level [TEXT] The sex or region; null for the other variables.
--   persons [BIGINT] Persons of the arm before matching.
--   cases [BIGINT] Persons of the arm who have this sex or region; null for the other variables.
--   mean [DOUBLE] The mean, or the share with this sex or region.
--   sd [DOUBLE] Its standard deviation.
--   standardised_difference [DOUBLE] The arm's mean less that of the smaller arm, over the root of their mean variance. Within 0.1 of 0 is usually called balanced.
--   sets [BIGINT] The matched sets behind the persons.
--   case_sets [BIGINT] The matched sets behind the cases.
--   fewest [BIGINT] The fewest persons in any of the feature's lifts, or in any arm.
--   holders [BIGINT] Cases in all arms.

WITH balance_with_case_sets AS (
  SELECT
    balance.index_code,
    balance.stage,
    balance.arm,
    balance.variable,
    balance.level,
    balance.persons,
    balance.cases,
    balance.mean,
    balance.sd,
    balance.standardised_difference,
    matching.per_set,
    CAST(FLOOR(
      (balance.persons) / (CASE WHEN balance.stage = 'after' THEN matching.per_set ELSE 1 END)
    ) AS BIGINT) AS sets,
    CAST(FLOOR(
      (balance.cases) / (CASE WHEN balance.stage = 'after' THEN matching.per_set ELSE 1 END)
    ) AS BIGINT) AS case_sets
  FROM phenotypes.balance
  INNER JOIN phenotypes.matching ON balance.index_code = matching.index_code AND balance.arm = matching.arm
),
balance_with_holders AS (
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
    standardised_difference,
    per_set,
    sets,
    case_sets,
    MIN(COALESCE(case_sets, sets)) OVER (
      PARTITION BY index_code, stage, variable, level
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS fewest,
    MAX(COALESCE(case_sets, sets)) OVER (
      PARTITION BY index_code, stage, variable, level
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS holders
  FROM balance_with_case_sets
)
SELECT balance_with_holders.* EXCLUDE (per_set)
FROM balance_with_holders
