-- risk.calibration: table, version 2, compiled from models/risk/results.py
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
--   observed [DOUBLE] Share of the instances that have the outcome.
--   observed_lower [DOUBLE] Lower 95% Wilson limit of that share, widened where a person's instances go together.
--   observed_upper [DOUBLE] Upper 95% Wilson limit of that share, widened where a person's instances go together.
--   observed_expected [DOUBLE] Events over the sum of risks; 1 is ideal.

SELECT
  t4.outcome,
  t4.model,
  t4.bin,
  t4.persons,
  t4.event_persons,
  t4.instances,
  t4.events,
  t4.expected,
  t4.expected / t4.instances AS predicted,
  t4.observed,
  GREATEST(
    (
      (
        (
          t4.observed * t4.size
        ) + 1.9207294103470627
      ) - (
        SQRT(
          (
            t4.observed * (
              1 - t4.observed
            ) * t4.size
          ) + 0.9603647051735313
        ) * 1.959963984540054
      )
    ) / (
      t4.size + 3.8414588206941254
    ),
    0
  ) AS observed_lower,
  LEAST(
    (
      (
        t4.observed * t4.size
      ) + 1.9207294103470627 + (
        SQRT(
          (
            t4.observed * (
              1 - t4.observed
            ) * t4.size
          ) + 0.9603647051735313
        ) * 1.959963984540054
      )
    ) / (
      t4.size + 3.8414588206941254
    ),
    1
  ) AS observed_upper,
  t4.events / t4.expected AS observed_expected
FROM (
  SELECT
    t3.outcome,
    t3.model,
    t3.bin,
    t3.persons,
    t3.event_persons,
    t3.instances,
    t3.events,
    t3.expected,
    t3.yy,
    t3.ny,
    t3.nn,
    t3.events / t3.instances AS observed,
    t3.instances / GREATEST(
      COALESCE(
        (
          (
            t3.yy - (
              (
                t3.events / t3.instances
              ) * 2 * t3.ny
            )
          ) + (
            (
              t3.events / t3.instances
            ) * (
              t3.events / t3.instances
            ) * t3.nn
          )
        ) / NULLIF(t3.events * (
          1 - (
            t3.events / t3.instances
          )
        ), 0),
        1
      ),
      1
    ) AS size
  FROM (
    SELECT
      t2.outcome,
      t2.model,
      t2.bin,
      COUNT(*) AS persons,
      COUNT(*) FILTER(WHERE
        t2.y > 0) AS event_persons,
      SUM(t2.n) AS instances,
      SUM(t2.y) AS events,
      SUM(t2.risks) AS expected,
      SUM(t2.y * t2.y) AS yy,
      SUM(t2.n * t2.y) AS ny,
      SUM(t2.n * t2.n) AS nn
    FROM (
      SELECT
        t1.outcome,
        t1.model,
        t1.bin,
        t1.person_key,
        COUNT(*) AS n,
        SUM(t1.label) AS y,
        SUM(t1.risk) AS risks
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
          CAST(CASE
            WHEN CAST(FLOOR(risk_tests.below * 10) AS BIGINT) IS NULL
            THEN CAST(FLOOR(risk_tests.below * 10) AS BIGINT)
            ELSE LEAST(9, CAST(FLOOR(risk_tests.below * 10) AS BIGINT))
          END + 1 AS INT) AS bin
        FROM work.risk_tests AS risk_tests
      ) AS t1
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t2
    GROUP BY
      1,
      2,
      3
  ) AS t3
) AS t4
