-- work.risk_all_labels: view, version 1, compiled from models/risk/instances.py
-- The label of each instance for each outcome that its target window is covered for.
-- Reads: settings.risk_outcomes, work.risk_instances, work.risk_outcome_events, work.risk_splits
--   outcome [TEXT] The outcome's name.
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   person_key [INT] The person's number in this build.
--   split [TEXT] train, validation or test. A person is in one only.
--   outcome_free [BOOLEAN] Whether instances with an earlier record of the outcome are left out.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0, also after a death without it.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.

SELECT
  t12.outcome,
  t12.instance_key,
  t12.person_key,
  t12.split,
  t12.outcome_free,
  CAST(COALESCE(t14.hit, FALSE) AS TINYINT) AS label,
  t12.has_history AND COALESCE(t14.earlier, FALSE) AS prior_outcome
FROM (
  SELECT
    *
  FROM (
    SELECT
      risk_instances.instance_key,
      risk_instances.person_key,
      risk_instances.person_id,
      risk_instances.number,
      risk_instances.observation_start,
      risk_instances.observation_end,
      risk_instances.target_start,
      risk_instances.target_end,
      risk_instances.since,
      risk_instances.covered,
      risk_instances.followed,
      risk_splits.split,
      risk_outcomes.outcome,
      risk_outcomes.definition,
      risk_outcomes.is_death,
      risk_outcomes.has_history,
      risk_outcomes.outcome_free
    FROM work.risk_instances AS risk_instances
    INNER JOIN work.risk_splits AS risk_splits
      ON risk_instances.instance_key = risk_splits.instance_key
    CROSS JOIN settings.risk_outcomes AS risk_outcomes
  ) AS t9
  WHERE
    CASE WHEN t9.is_death THEN t9.followed ELSE t9.covered END
) AS t12
LEFT OUTER JOIN (
  SELECT
    t10.outcome,
    t10.instance_key,
    BOOL_OR(
      CAST((
        t10.date >= t10.target_start
      )
      AND (
        t10.date < t10.target_end
      ) AS BOOLEAN)
    ) AS hit,
    BOOL_OR(CAST(t10.date < t10.observation_end AS BOOLEAN)) AS earlier
  FROM (
    SELECT
      risk_outcome_events.outcome,
      risk_outcome_events.person_key,
      risk_outcome_events.date,
      risk_instances_2.instance_key,
      risk_instances_2.person_id,
      risk_instances_2.number,
      risk_instances_2.observation_start,
      risk_instances_2.observation_end,
      risk_instances_2.target_start,
      risk_instances_2.target_end,
      risk_instances_2.since,
      risk_instances_2.covered,
      risk_instances_2.followed
    FROM work.risk_outcome_events AS risk_outcome_events
    INNER JOIN work.risk_instances AS risk_instances_2
      ON risk_outcome_events.person_key = risk_instances_2.person_key
  ) AS t10
  GROUP BY
    1,
    2
) AS t14
  ON t12.outcome = t14.outcome AND t12.instance_key = t14.instance_key
