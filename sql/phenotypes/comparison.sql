-- phenotypes.comparison: table, version 1, compiled from models/phenotypes/comparison_outcomes.py
-- Prevalence, incidence and mortality in each matched arm, for the outcomes that any arm has.
-- Reads: phenotypes.groups, work.comparison_arm_totals, work.comparison_block_totals, work.comparison_blocks
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   measure [TEXT] prevalence (in the feature period), incidence (first ever in the target period), later_incidence (first ever after the first stay of the target period, to the end of follow-up) or mortality (from that stay).
--   outcome [TEXT] An ICD block, or death.
--   title [TEXT] What the outcome means.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The arm's phenotype; null for controls.
--   persons [BIGINT] Matched persons of the arm who are at risk: for incidence, those still free of the outcome.
--   cases [BIGINT] Those of them who have the outcome.
--   share [DOUBLE] Cases over persons.
--   person_years [DOUBLE] Time at risk, for later_incidence and mortality.
--   rate [DOUBLE] Cases per 1,000 person-years.

WITH t11 AS (
  SELECT
    comparison_arm_totals.index_code,
    comparison_arm_totals.arm,
    comparison_arm_totals.persons,
    comparison_arm_totals.observed,
    comparison_arm_totals.observed_days,
    comparison_arm_totals.followed,
    comparison_arm_totals.followed_days,
    comparison_arm_totals.deaths,
    t10.outcome,
    t10.title,
    COALESCE(comparison_block_totals.prevalent, 0) AS prevalent,
    COALESCE(comparison_block_totals.had, 0) AS had,
    COALESCE(comparison_block_totals.incident, 0) AS incident,
    COALESCE(comparison_block_totals.had_by_stay, 0) AS had_by_stay,
    COALESCE(comparison_block_totals.later, 0) AS later,
    COALESCE(comparison_block_totals.days_lost, 0) AS days_lost
  FROM work.comparison_arm_totals AS comparison_arm_totals
  CROSS JOIN (
    SELECT DISTINCT
      comparison_blocks.block_key,
      comparison_blocks.block AS outcome,
      comparison_blocks.block_title AS title
    FROM work.comparison_blocks AS comparison_blocks
  ) AS t10
  LEFT OUTER JOIN work.comparison_block_totals AS comparison_block_totals
    ON comparison_arm_totals.index_code = comparison_block_totals.index_code
    AND comparison_arm_totals.arm = comparison_block_totals.arm
    AND t10.block_key = comparison_block_totals.block_key
)
SELECT
  t20.index_code,
  t20.measure,
  t20.outcome,
  t20.title,
  t20.arm,
  t9.cluster,
  t20.persons,
  t20.cases,
  t20.cases / NULLIF(t20.persons, 0) AS share,
  t20.days / 365.25 AS person_years,
  (
    t20.cases * 1000
  ) / NULLIF(t20.days / 365.25, 0) AS rate
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          t12.index_code,
          'prevalence' AS measure,
          t12.outcome,
          t12.title,
          t12.arm,
          t12.persons,
          t12.prevalent AS cases,
          CAST(NULL AS BIGINT) AS days
        FROM t11 AS t12
      ) AS t13
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          t12.index_code,
          'incidence' AS measure,
          t12.outcome,
          t12.title,
          t12.arm,
          t12.persons - t12.had AS persons,
          t12.incident AS cases,
          CAST(NULL AS BIGINT) AS days
        FROM t11 AS t12
      ) AS t14
    ) AS t16
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          t12.index_code,
          'later_incidence' AS measure,
          t12.outcome,
          t12.title,
          t12.arm,
          t12.observed - t12.had_by_stay AS persons,
          t12.later AS cases,
          t12.observed_days - t12.days_lost AS days
        FROM t11 AS t12
      ) AS t15
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          comparison_arm_totals_2.index_code,
          'mortality' AS measure,
          'death' AS outcome,
          'Death from any cause' AS title,
          comparison_arm_totals_2.arm,
          comparison_arm_totals_2.followed AS persons,
          comparison_arm_totals_2.deaths AS cases,
          comparison_arm_totals_2.followed_days AS days
        FROM work.comparison_arm_totals AS comparison_arm_totals_2
      ) AS t7
    ) AS t17
  ) AS t18
  QUALIFY
    MAX(t18.cases) OVER (
      PARTITION BY t18.index_code, t18.measure, t18.outcome
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) > 0
) AS t20
LEFT OUTER JOIN (
  SELECT
    groups.index_code,
    groups.arm,
    groups.cluster
  FROM phenotypes.groups AS groups
) AS t9
  ON t20.index_code = t9.index_code AND t20.arm = t9.arm
