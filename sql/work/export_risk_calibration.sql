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

SELECT
  t6.outcome,
  t6.model,
  t6.bin,
  t6.persons,
  t6.event_persons,
  t6.instances,
  t6.events,
  t6.expected,
  t6.predicted,
  t6.observed,
  t6.observed_lower,
  t6.observed_upper,
  t6.observed_expected,
  COALESCE(t6.event_keys, []) AS event_keys,
  COALESCE(t6.other_keys, []) AS other_keys
FROM (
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
    t5.event_keys,
    t5.other_keys
  FROM risk.calibration AS calibration
  INNER JOIN (
    SELECT
      t3.outcome,
      t3.model,
      t3.bin,
      MIN(t3.person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE
        t3.label = 1) AS event_keys,
      MIN(t3.person_key, COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)) FILTER(WHERE
        t3.label = 0) AS other_keys
    FROM (
      SELECT DISTINCT
        risk_tests.outcome,
        risk_tests.model,
        LEAST(CAST(FLOOR(risk_tests.below * 10) AS BIGINT), 9) + 1 AS bin,
        risk_tests.label,
        risk_tests.person_key
      FROM work.risk_tests AS risk_tests
    ) AS t3
    GROUP BY
      1,
      2,
      3
  ) AS t5
    ON calibration.outcome = t5.outcome
    AND calibration.model = t5.model
    AND calibration.bin = t5.bin
) AS t6
