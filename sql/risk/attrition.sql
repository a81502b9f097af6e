-- risk.attrition: table, version 2, compiled from models/risk/labels.py
-- How many persons and windows each rule leaves, for each outcome.
-- Reads: settings.risk_cohort, settings.risk_outcomes, work.risk_progress
--   cohort [TEXT] The cohort's name.
--   outcome [TEXT] The outcome's name.
--   step [INT] The rule's place, from 1.
--   rule [TEXT] What a window must meet to become an instance of the outcome's models.
--   persons [BIGINT] Persons with a window that meets this rule and the earlier ones.
--   instances [BIGINT] Windows that meet this rule and the earlier ones.

WITH rules AS (
  SELECT
    risk_cohort.cohort,
    risk_outcomes.outcome,
    UNNEST(CAST([1, 2, 3, 4, 5, 6] AS TINYINT[])) AS step,
    UNNEST(
      CAST([
        'In the cohort at the observation''s end',
        'Covered during the observation',
        'Alive at the target window''s start',
        'Covered until a target window that ends within the data',
        'On their split''s side of the test date',
        'No earlier record of the outcome, where repeats do not count'
      ] AS TEXT[])
    ) AS rule
  FROM settings.risk_outcomes
  CROSS JOIN settings.risk_cohort
),
risk_progress_by_passed AS (
  SELECT outcome, person_key, passed, COUNT(*) AS windows
  FROM work.risk_progress
  GROUP BY 1, 2, 3
),
risk_progress_with_furthest AS (
  SELECT
    outcome,
    passed,
    windows,
    passed = MAX(passed) OVER (
      PARTITION BY outcome, person_key
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS furthest
  FROM risk_progress_by_passed
),
risk_progress_by_passed_2 AS (
  SELECT outcome, passed, COUNT(*) FILTER(WHERE furthest) AS n, SUM(windows) AS windows
  FROM risk_progress_with_furthest
  GROUP BY 1, 2
)
SELECT
  rules.cohort,
  rules.outcome,
  CAST(rules.step AS INT) AS step,
  rules.rule,
  COALESCE(SUM(risk_progress_by_passed_2.n), 0) AS persons,
  COALESCE(SUM(risk_progress_by_passed_2.windows), 0) AS instances
FROM rules
LEFT OUTER JOIN risk_progress_by_passed_2
  ON rules.outcome = risk_progress_by_passed_2.outcome
  AND risk_progress_by_passed_2.passed >= rules.step
GROUP BY 1, 2, 3, 4
