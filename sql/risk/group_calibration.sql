-- risk.group_calibration: table, version 2, compiled from models/risk/fairness.py
-- Each group's base rate beside its mean risk. Unequal base rates break parity even for a perfect model.
-- Reads: work.risk_groups, work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   attribute [TEXT] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [TEXT] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.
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
  t8.outcome,
  t8.model,
  t8.attribute,
  t8.group_name,
  t8.reference,
  t8.persons,
  t8.event_persons,
  t8.instances,
  t8.events,
  t8.expected,
  t8.expected / t8.instances AS predicted,
  t8.observed,
  GREATEST(
    (
      (
        (
          t8.observed * t8.size
        ) + 1.9207294103470627
      ) - (
        SQRT(
          (
            t8.observed * (
              1 - t8.observed
            ) * t8.size
          ) + 0.9603647051735313
        ) * 1.959963984540054
      )
    ) / (
      t8.size + 3.8414588206941254
    ),
    0
  ) AS observed_lower,
  LEAST(
    (
      (
        t8.observed * t8.size
      ) + 1.9207294103470627 + (
        SQRT(
          (
            t8.observed * (
              1 - t8.observed
            ) * t8.size
          ) + 0.9603647051735313
        ) * 1.959963984540054
      )
    ) / (
      t8.size + 3.8414588206941254
    ),
    1
  ) AS observed_upper,
  t8.events / t8.expected AS observed_expected
FROM (
  SELECT
    t7.outcome,
    t7.model,
    t7.attribute,
    t7.group_name,
    t7.reference,
    t7.persons,
    t7.event_persons,
    t7.instances,
    t7.events,
    t7.expected,
    t7.yy,
    t7.ny,
    t7.nn,
    t7.events / t7.instances AS observed,
    t7.instances / GREATEST(
      COALESCE(
        (
          (
            t7.yy - (
              (
                t7.events / t7.instances
              ) * 2 * t7.ny
            )
          ) + (
            (
              t7.events / t7.instances
            ) * (
              t7.events / t7.instances
            ) * t7.nn
          )
        ) / NULLIF(t7.events * (
          1 - (
            t7.events / t7.instances
          )
        ), 0),
        1
      ),
      1
    ) AS size
  FROM (
    SELECT
      t6.outcome,
      t6.model,
      t6.attribute,
      t6.group_name,
      t6.reference,
      COUNT(*) AS persons,
      COUNT(*) FILTER(WHERE
        t6.y > 0) AS event_persons,
      SUM(t6.n) AS instances,
      SUM(t6.y) AS events,
      SUM(t6.risks) AS expected,
      SUM(t6.y * t6.y) AS yy,
      SUM(t6.n * t6.y) AS ny,
      SUM(t6.n * t6.n) AS nn
    FROM (
      SELECT
        t5.outcome,
        t5.model,
        t5.attribute,
        t5.group_name,
        t5.reference,
        t5.person_key,
        COUNT(*) AS n,
        SUM(t5.label) AS y,
        SUM(t5.risk) AS risks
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
          t4.attribute,
          t4.group_name,
          t4.reference
        FROM work.risk_tests AS risk_tests
        INNER JOIN (
          SELECT
            *
          FROM work.risk_groups AS risk_groups
          WHERE
            risk_groups.attribute <> ''
        ) AS t4
          ON risk_tests.instance_key = t4.instance_key
      ) AS t5
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t6
    GROUP BY
      1,
      2,
      3,
      4,
      5
  ) AS t7
) AS t8
