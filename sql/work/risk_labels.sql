-- work.risk_labels: table, version 2, compiled from models/risk/labels.py
-- The labels and weights of the instances that each outcome's models are for.
-- Reads: work.risk_all_labels, work.risk_weights
--   outcome [TEXT] The outcome's name.
--   instance_key [INT] The instance's number in work.risk_instances.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   split [TEXT] train, validation or test. A person is in one only.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   censored [BOOLEAN] Whether coverage ends within the target window, before any outcome or death.
--   days [INT] Days of the target window up to and including the outcome, the death or the end of coverage.
--   clear_days [INT] Days after the observation that the person got through alive, covered and without the outcome.
--   weight [DOUBLE] How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored.

WITH risk_all_labels_filtered AS (
  SELECT *
  FROM work.risk_all_labels
  WHERE used
),
risk_all_labels_rows AS (
  SELECT risk_all_labels_filtered.* EXCLUDE (used)
  FROM risk_all_labels_filtered
)
SELECT
  risk_all_labels_rows.outcome,
  risk_all_labels_rows.instance_key,
  risk_all_labels_rows.person_key,
  risk_all_labels_rows.split,
  risk_all_labels_rows.prior_outcome,
  risk_all_labels_rows.label,
  risk_all_labels_rows.censored,
  risk_all_labels_rows.days,
  risk_all_labels_rows.clear_days,
  COALESCE(risk_weights.weight, 1) AS weight
FROM risk_all_labels_rows
LEFT OUTER JOIN work.risk_weights
  ON risk_all_labels_rows.outcome = risk_weights.outcome
  AND risk_all_labels_rows.instance_key = risk_weights.instance_key
