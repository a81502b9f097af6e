-- work.balance_levels: view, version 1, compiled from models/phenotypes/exports.py
-- The balance table, with what is least among the arms of each level.
-- Reads: phenotypes.balance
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
  MIN(persons) OVER (
    PARTITION BY index_code, stage, variable, level
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS fewest,
  MIN(cases) OVER (
    PARTITION BY index_code, stage, variable, level
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS least_cases,
  MIN(cases / persons) OVER (
    PARTITION BY index_code, stage, variable, level
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) = MAX(cases / persons) OVER (
    PARTITION BY index_code, stage, variable, level
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS same_share,
  MIN(LEAST(NULLIF(cases, 0), NULLIF(persons - cases, 0))) OVER (
    PARTITION BY index_code, stage, variable, level
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS least_side
FROM phenotypes.balance
