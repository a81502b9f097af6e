-- work.risk_roc_persons: view, version 1, compiled from models/risk/exports.py
-- The persons from each threshold of the curve up to the next.
-- Reads: risk.roc, work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   step [BIGINT] The threshold's place, from 1. Step 0 has the persons below the first.
--   event_keys [BIGINT[]] The first min_count persons with the outcome in this stretch of the curve.
--   other_keys [BIGINT[]] The first min_count persons without it.

SELECT
  t7.outcome,
  t7.model,
  t7.step,
  MIN(t7.person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE
    t7.label = 1) AS event_keys,
  MIN(t7.person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE
    t7.label = 0) AS other_keys
FROM (
  SELECT DISTINCT
    t6.outcome,
    t6.model,
    COALESCE(t6.step, 0) AS step,
    t6.label,
    t6.person_key
  FROM (
    SELECT
      risk_tests.outcome,
      risk_tests.model,
      risk_tests.instance_key,
      risk_tests.person_key,
      risk_tests.label,
      risk_tests.prior_outcome,
      risk_tests.risk,
      risk_tests.below,
      t5.outcome AS outcome_right,
      t5.model AS model_right,
      t5.reach,
      t5.step
    FROM work.risk_tests AS risk_tests
    ASOF LEFT JOIN (
      SELECT
        t3.outcome,
        t3.model,
        CAST(t3.threshold AS DOUBLE) AS reach,
        MAX(t3.step) AS step
      FROM (
        SELECT
          roc.outcome,
          roc.model,
          roc.threshold,
          roc.true_positives,
          roc.false_positives,
          roc.false_negatives,
          roc.true_negatives,
          roc.true_positive_rate,
          roc.false_positive_rate,
          roc."precision",
          (
            ROW_NUMBER() OVER (
              PARTITION BY roc.outcome, roc.model
              ORDER BY roc.threshold ASC
              ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
            ) - 1
          ) + 1 AS step
        FROM risk.roc AS roc
      ) AS t3
      GROUP BY
        1,
        2,
        3
    ) AS t5
      ON risk_tests.risk >= t5.reach
      AND risk_tests.outcome = t5.outcome
      AND risk_tests.model = t5.model
  ) AS t6
) AS t7
GROUP BY
  1,
  2,
  3
