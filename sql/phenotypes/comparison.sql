-- phenotypes.comparison: table, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- Prevalence, incidence and mortality in each matched arm, for the outcomes that any arm has.
-- Reads: phenotypes.groups, work.comparison_arm_totals, work.comparison_block_totals, work.comparison_blocks
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   measure [TEXT] prevalence (in the feature period), incidence (first ever in the target period), later_incidence (first ever from the start of the target period to the end of follow-up) or mortality (in the same time).
--   outcome [TEXT] An ICD block, or death.
--   title [TEXT] What the outcome means.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The arm's phenotype; null for controls.
--   persons [BIGINT] Matched persons of the arm who are at risk: for incidence, those still free of the outcome.
--   cases [BIGINT] Those of them who have the outcome.
--   share [DOUBLE] Cases over persons.
--   person_years [DOUBLE] Time at risk, for later_incidence and mortality.
--   rate [DOUBLE] Cases per 1,000 person-years.

WITH comparison_blocks_distinct AS (
  SELECT DISTINCT block_key, block AS outcome, block_title AS title
  FROM work.comparison_blocks
),
arms_by_block AS (
  SELECT
    comparison_arm_totals.index_code,
    comparison_arm_totals.arm,
    comparison_arm_totals.persons,
    comparison_arm_totals.observed,
    comparison_arm_totals.observed_days,
    comparison_arm_totals.followed,
    comparison_arm_totals.followed_days,
    comparison_arm_totals.deaths,
    comparison_blocks_distinct.outcome,
    comparison_blocks_distinct.title,
    COALESCE(comparison_block_totals.prevalent, 0) AS prevalent,
    COALESCE(comparison_block_totals.had, 0) AS had,
    COALESCE(comparison_block_totals.incident, 0) AS incident,
    COALESCE(comparison_block_totals.observed_had, 0) AS observed_had,
    COALESCE(comparison_block_totals.later, 0) AS later,
    COALESCE(comparison_block_totals.days_lost, 0) AS days_lost
  FROM work.comparison_arm_totals
  CROSS JOIN comparison_blocks_distinct
  LEFT OUTER JOIN work.comparison_block_totals
    ON comparison_arm_totals.index_code = comparison_block_totals.index_code
    AND comparison_arm_totals.arm = comparison_block_totals.arm
    AND comparison_blocks_distinct.block_key = comparison_block_totals.block_key
),
measured AS (
  SELECT
    index_code,
    'prevalence' AS measure,
    outcome,
    title,
    arm,
    persons,
    prevalent AS cases,
    CAST(NULL AS BIGINT) AS days
  FROM arms_by_block
  UNION ALL
  SELECT
    index_code,
    'incidence' AS measure,
    outcome,
    title,
    arm,
    persons - had AS persons,
    incident AS cases,
    CAST(NULL AS BIGINT) AS days
  FROM arms_by_block
  UNION ALL
  SELECT
    index_code,
    'later_incidence' AS measure,
    outcome,
    title,
    arm,
    observed - observed_had AS persons,
    later AS cases,
    observed_days - days_lost AS days
  FROM arms_by_block
  UNION ALL
  SELECT
    index_code,
    'mortality' AS measure,
    'death' AS outcome,
    'Death from any cause' AS title,
    arm,
    followed AS persons,
    deaths AS cases,
    followed_days AS days
  FROM work.comparison_arm_totals
),
with_cases AS (
  SELECT *
  FROM measured
  QUALIFY
    MAX(measured.cases) OVER (
      PARTITION BY measured.index_code, measured.measure, measured.outcome
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) > 0
)
SELECT
  with_cases.index_code,
  with_cases.measure,
  with_cases.outcome,
  with_cases.title,
  with_cases.arm,
  groups.cluster,
  with_cases.persons,
  with_cases.cases,
  with_cases.cases / NULLIF(with_cases.persons, 0) AS share,
  with_cases.days / 365.25 AS person_years,
  with_cases.cases * 1000 / NULLIF(with_cases.days / 365.25, 0) AS rate
FROM with_cases
LEFT OUTER JOIN phenotypes.groups ON with_cases.index_code = groups.index_code AND with_cases.arm = groups.arm
