-- work.risk_scores: table, version 1, compiled from models/risk/results.py
-- Each model's calibrated risk for each instance.
--   outcome [VARCHAR] The outcome's name.
--   model [VARCHAR] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   instance_key [INTEGER] The instance's number in work.risk_instances.
--   risk [FLOAT] Calibrated probability that the outcome is recorded in the target window, if alive at its start.

-- A Python step fills this table.
