-- work.export_risk_calibration: view, version 1, compiled from models/risk/exports.py
-- The calibration curve, with the persons in each bin.
-- Reads: risk.calibration, work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   bin [INT] Tenth of the test instances by risk, from 1 for the lowest.
--   persons [BIGINT] Test persons.
--   event_persons [BIGINT] Test persons with the outcome in a target window.
--   instances [BIGINT] Test instances.
--   events [BIGINT] Test instances with the outcome.
--   expected [DOUBLE] Sum of the instances' risks.
--   predicted [DOUBLE] Mean risk.
--   observed [DOUBLE] Share of the instances that have the outcome.
--   observed_lower [DOUBLE] Lower 95% Wilson limit of that share, widened where a person's instances go together.
--   observed_upper [DOUBLE] Upper 95% Wilson limit of that share, widened where a person's instances go together.
--   observed_expected [DOUBLE] Events over the sum of risks; 1 is ideal.
--   event_keys [BIGINT[]] The first min_count persons with the outcome in this stretch of the curve.
--   other_keys [BIGINT[]] The first min_count persons without it.

WITH risk_tests_with_bin AS (
  SELECT DISTINCT outcome, model, LEAST(CAST(FLOOR(below * 10) AS BIGINT), 9) + 1 AS bin, label, person_key
  FROM work.risk_tests
),
risk_tests_by_bin AS (
  SELECT
    outcome,
    model,
    bin,
    MIN(person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE
      label = 1) AS event_keys,
    MIN(person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE
      label = 0) AS other_keys
  FROM risk_tests_with_bin
  GROUP BY 1, 2, 3
)
SELECT
  calibration.outcome,
  calibration.model,
  calibration.bin,
  calibration.persons,
  calibration.event_persons,
  calibration.instances,
  calibration.events,
  calibration.expected,
  calibration.predicted,
  calibration.observed,
  calibration.observed_lower,
  calibration.observed_upper,
  calibration.observed_expected,
  COALESCE(risk_tests_by_bin.event_keys, []) AS event_keys,
  COALESCE(risk_tests_by_bin.other_keys, []) AS other_keys
FROM risk.calibration
INNER JOIN risk_tests_by_bin
  ON calibration.outcome = risk_tests_by_bin.outcome
  AND calibration.model = risk_tests_by_bin.model
  AND calibration.bin = risk_tests_by_bin.bin
