-- work.risk_labels: portable table, version 2, compiled from models/risk/instances.py
-- The labels of the instances that each outcome's models are for.
-- Reads: work.risk_all_labels
--   outcome [TEXT] The outcome's name.
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   person_key [INT] The person's number in this build.
--   split [TEXT] train, validation or test. A person is in one only.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0, also after a death without it.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.

WITH risk_all_labels_filtered AS (
  SELECT *
  FROM work.risk_all_labels
  WHERE NOT (outcome_free AND prior_outcome)
)
SELECT risk_all_labels_filtered.* EXCLUDE (outcome_free)
FROM risk_all_labels_filtered
