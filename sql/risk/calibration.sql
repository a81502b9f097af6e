-- risk.calibration: table, version 3, compiled from models/risk/results.py
-- The calibration curve: the event rate beside the mean risk in each tenth of the test instances.
-- Reads: work.risk_tests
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

WITH risk_tests_with_bin AS (
  SELECT
    outcome,
    model,
    person_key,
    label,
    weight,
    risk,
    CAST(CASE
      WHEN CAST(FLOOR(below * 10) AS BIGINT) IS NULL THEN CAST(FLOOR(below * 10) AS BIGINT)
      ELSE LEAST(9, CAST(FLOOR(below * 10) AS BIGINT))
    END + 1 AS INT) AS bin
  FROM work.risk_tests
),
each_person AS (
  SELECT
    outcome,
    model,
    bin,
    person_key,
    COUNT(*) AS windows,
    SUM(label) AS hits,
    COUNT(*) FILTER(WHERE weight > 0) AS known,
    SUM(weight) AS n,
    SUM(label * weight) AS y,
    SUM(risk) AS risks
  FROM risk_tests_with_bin
  GROUP BY 1, 2, 3, 4
),
each_person_by_bin AS (
  SELECT
    outcome,
    model,
    bin,
    COUNT(*) AS persons,
    COUNT(*) FILTER(WHERE y > 0) AS event_persons,
    SUM(windows) AS instances,
    SUM(hits) AS events,
    SUM(known) AS known,
    NULLIF(SUM(n), 0) AS n,
    SUM(y) AS y,
    SUM(risks) AS expected,
    SUM(y * y) AS yy,
    SUM(n * y) AS ny,
    SUM(n * n) AS nn
  FROM each_person
  GROUP BY 1, 2, 3
),
effective_sizes AS (
  SELECT
    outcome,
    model,
    bin,
    persons,
    event_persons,
    instances,
    events,
    known,
    n,
    y,
    expected,
    yy,
    ny,
    nn,
    y / n AS observed,
    n / GREATEST(
      COALESCE((yy - y / n * 2 * ny + y / n * (y / n) * nn) / NULLIF(y * (1 - y / n), 0), 1),
      n / known
    ) AS size
  FROM each_person_by_bin
)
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
FROM effective_sizes
