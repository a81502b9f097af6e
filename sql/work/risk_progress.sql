-- work.risk_progress: view, version 2, compiled from models/risk/labels.py
-- The cohort's windows, with how far each gets for each outcome.
-- Reads: settings.risk_outcomes, work.risk_all_labels, work.risk_candidates, work.risk_instances
--   outcome [TEXT] The outcome's name.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   passed [TINYINT] How many of the rules of risk.attrition the window passes, in order.

WITH risk_candidates_filtered AS (
  SELECT *
  FROM work.risk_candidates
  WHERE passed < 4
)
SELECT risk_outcomes.outcome, risk_candidates_filtered.person_key, risk_candidates_filtered.passed
FROM risk_candidates_filtered
CROSS JOIN settings.risk_outcomes
UNION ALL
SELECT
  risk_outcomes.outcome,
  risk_instances.person_key,
  CASE
    WHEN risk_all_labels.used THEN 6
    WHEN NOT risk_all_labels.used THEN 5
    WHEN CASE WHEN risk_outcomes.is_death THEN risk_instances.followed ELSE risk_instances.covered END
    AND NOT COALESCE(
      CASE
        WHEN risk_outcomes.has_history THEN risk_instances.observation_start
        ELSE risk_instances.target_start
      END < risk_outcomes.recorded_from
      OR CAST(CAST(risk_instances.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE) > risk_outcomes.recorded_to,
      FALSE
    ) THEN 4
    ELSE 3
  END AS passed
FROM work.risk_instances
CROSS JOIN settings.risk_outcomes
LEFT OUTER JOIN work.risk_all_labels
  ON risk_outcomes.outcome = risk_all_labels.outcome
  AND risk_instances.instance_key = risk_all_labels.instance_key
