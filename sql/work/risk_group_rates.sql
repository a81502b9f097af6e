-- work.risk_group_rates: view, version 1, compiled from models/risk/fairness.py
-- The event rate in each group of test instances, and the effective size behind it.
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
--   observed [DOUBLE] Share of the instances that have the outcome, allowing for censoring.
--   size [DOUBLE] The number of independent, uncensored instances that would give the share as precisely.

WITH risk_groups_filtered AS (
  SELECT *
  FROM work.risk_groups
  WHERE attribute <> ''
),
each_person AS (
  SELECT
    risk_tests.outcome,
    risk_tests.model,
    risk_groups_filtered.attribute,
    risk_groups_filtered.group_name,
    risk_groups_filtered.reference,
    risk_tests.person_key,
    COUNT(*) AS windows,
    SUM(risk_tests.label) AS hits,
    COUNT(*) FILTER(WHERE risk_tests.weight > 0) AS known,
    SUM(risk_tests.weight) AS n,
    SUM(risk_tests.label * risk_tests.weight) AS y,
    SUM(risk_tests.risk) AS risks
  FROM work.risk_tests
  INNER JOIN risk_groups_filtered ON risk_tests.instance_key = risk_groups_filtered.instance_key
  GROUP BY 1, 2, 3, 4, 5, 6
),
each_person_by_reference AS (
  SELECT
    outcome,
    model,
    attribute,
    group_name,
    reference,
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
  GROUP BY 1, 2, 3, 4, 5
)
SELECT
  outcome,
  model,
  attribute,
  group_name,
  reference,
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
FROM each_person_by_reference
