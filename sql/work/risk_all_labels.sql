-- work.risk_all_labels: view, version 2, compiled from models/risk/instances.py
-- The label of each instance for each outcome that its target window is covered for.
-- Reads: settings.risk_outcomes, work.risk_instances, work.risk_outcome_events, work.risk_splits
--   outcome [TEXT] The outcome's name.
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   person_key [INT] The person's number in this build.
--   split [TEXT] train, validation or test. A person is in one only.
--   outcome_free [BOOLEAN] Whether instances with an earlier record of the outcome are left out.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0, also after a death without it.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.

WITH risk_instances_joined AS (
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
  FROM work.risk_instances
  INNER JOIN work.risk_splits ON risk_instances.instance_key = risk_splits.instance_key
  CROSS JOIN settings.risk_outcomes
),
risk_instances_filtered AS (
  SELECT *
  FROM risk_instances_joined
  WHERE CASE WHEN is_death THEN followed ELSE covered END
),
risk_outcome_events_by_instance AS (
  SELECT
    risk_outcome_events.outcome,
    risk_instances.instance_key,
    BOOL_OR(
      CAST(risk_outcome_events.date >= risk_instances.target_start
      AND risk_outcome_events.date < risk_instances.target_end AS BOOLEAN)
    ) AS hit,
    BOOL_OR(CAST(risk_outcome_events.date < risk_instances.observation_end AS BOOLEAN)) AS earlier
  FROM work.risk_outcome_events
  INNER JOIN work.risk_instances ON risk_outcome_events.person_key = risk_instances.person_key
  GROUP BY 1, 2
)
SELECT
  risk_instances_filtered.outcome,
  risk_instances_filtered.instance_key,
  risk_instances_filtered.person_key,
  risk_instances_filtered.split,
  risk_instances_filtered.outcome_free,
  CAST(COALESCE(risk_outcome_events_by_instance.hit, FALSE) AS TINYINT) AS label,
  risk_instances_filtered.has_history
  AND COALESCE(risk_outcome_events_by_instance.earlier, FALSE) AS prior_outcome
FROM risk_instances_filtered
LEFT OUTER JOIN risk_outcome_events_by_instance
  ON risk_instances_filtered.outcome = risk_outcome_events_by_instance.outcome
  AND risk_instances_filtered.instance_key = risk_outcome_events_by_instance.instance_key
