-- phenotypes.balance: table, version 2, compiled from models/phenotypes/comparison_groups.py
-- How alike the arms are, before and after matching. Stays, categories and days are not matched on.
-- Reads: work.comparison_means, work.comparison_shares
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   variable [TEXT] age, year, sex, region; or the feature period's stays, categories of diagnosis or hospital_days.
--   level [TEXT] The sex or region; null for the other variables.
--   persons [BIGINT] Persons of the arm; for a mean, those who have a value.
--   cases [BIGINT] Persons of the arm who have this sex or region; null for the other variables.
--   mean [DOUBLE] The mean, or the share with this sex or region.
--   sd [DOUBLE] Its standard deviation.
--   standardised_difference [DOUBLE] The arm's mean less that of the smaller arm, over the root of their mean variance. Within 0.1 of 0 is usually called balanced.

WITH moments AS (
  SELECT *
  FROM work.comparison_means
  UNION ALL
  SELECT *
  FROM work.comparison_shares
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
  CASE
    WHEN mean = MAX(CASE WHEN arm = 'smaller' THEN mean END) OVER (
      PARTITION BY index_code, stage, variable, level
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) THEN 0.0
    ELSE (
      mean - MAX(CASE WHEN arm = 'smaller' THEN mean END) OVER (
        PARTITION BY index_code, stage, variable, level
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      )
    ) / NULLIF(
      SQRT(
        (
          (
            POWER(sd, 2)
          ) + (
            POWER(
              MAX(CASE WHEN arm = 'smaller' THEN sd END) OVER (
                PARTITION BY index_code, stage, variable, level
                ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
              ),
              2
            )
          )
        ) / 2
      ),
      0
    )
  END AS standardised_difference
FROM moments
