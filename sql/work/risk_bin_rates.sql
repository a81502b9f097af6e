-- work.risk_bin_rates: view, version 1, compiled from models/risk/results.py
-- The event rate in each tenth of the test instances, and the effective size behind it.
-- Reads: work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   bin [INT] Tenth of the test instances by risk, from 1 for the lowest.
--   persons [BIGINT] Test persons.
--   event_persons [BIGINT] Test persons with the outcome in a target window.
--   instances [BIGINT] Test instances.
--   events [BIGINT] Test instances with the outcome.
--   expected [DOUBLE] Sum of the instances' risks.
--   observed [DOUBLE] Share of the instances that have the outcome, allowing for censoring.
--   size [DOUBLE] The number of independent, uncensored instances that would give the share as precisely.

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
  y / n AS observed,
  n / GREATEST(
    COALESCE((yy - y / n * 2 * ny + y / n * (y / n) * nn) / NULLIF(y * (1 - y / n), 0), 1),
    n / known
  ) AS size
FROM each_person_by_bin
