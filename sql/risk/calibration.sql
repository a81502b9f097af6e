-- risk.calibration: table, version 2, compiled from models/risk/results.py
-- The calibration curve: the event rate beside the mean risk in each tenth of the test instances.
-- Reads: work.risk_bin_rates
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   bin [INT] Tenth of the test instances by risk, from 1 for the lowest.
--   persons [BIGINT] Test persons.
--   event_persons [BIGINT] Test persons with the outcome in a target window.
--   instances [BIGINT] Test instances.
--   events [BIGINT] Test instances with the outcome.
--   expected [DOUBLE] Sum of the instances' risks.
--   predicted [DOUBLE] Mean risk.
--   observed [DOUBLE] Share of the instances that have the outcome, allowing for censoring.
--   observed_lower [DOUBLE] Lower 95% Wilson limit of that share, widened for censoring and for a person's repeats.
--   observed_upper [DOUBLE] Upper 95% Wilson limit of that share, widened for censoring and for a person's repeats.
--   observed_expected [DOUBLE] The observed share over the mean risk; 1 is ideal.

SELECT
  outcome,
  model,
  bin,
  persons,
  event_persons,
  instances,
  events,
  expected,
  expected / instances AS predicted,
  observed,
  CASE
    WHEN (
      observed * size + 1.9207294103470627 - SQRT(observed * (
        1 - observed
      ) * size + 0.9603647051735313) * 1.959963984540054
    ) / (
      size + 3.8414588206941254
    ) IS NULL THEN (
      observed * size + 1.9207294103470627 - SQRT(observed * (
        1 - observed
      ) * size + 0.9603647051735313) * 1.959963984540054
    ) / (size + 3.8414588206941254)
    ELSE GREATEST(
      0,
      (
        observed * size + 1.9207294103470627 - SQRT(observed * (
          1 - observed
        ) * size + 0.9603647051735313) * 1.959963984540054
      ) / (size + 3.8414588206941254)
    )
  END AS observed_lower,
  CASE
    WHEN (
      observed * size + 1.9207294103470627 + SQRT(observed * (
        1 - observed
      ) * size + 0.9603647051735313) * 1.959963984540054
    ) / (
      size + 3.8414588206941254
    ) IS NULL THEN (
      observed * size + 1.9207294103470627 + SQRT(observed * (
        1 - observed
      ) * size + 0.9603647051735313) * 1.959963984540054
    ) / (size + 3.8414588206941254)
    ELSE LEAST(
      1,
      (
        observed * size + 1.9207294103470627 + SQRT(observed * (
          1 - observed
        ) * size + 0.9603647051735313) * 1.959963984540054
      ) / (size + 3.8414588206941254)
    )
  END AS observed_upper,
  observed * instances / expected AS observed_expected
FROM work.risk_bin_rates
