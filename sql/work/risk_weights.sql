-- work.risk_weights: table, version 1, compiled from models/risk/labels.py
-- The censoring weights that are not 1.
--   outcome [VARCHAR] The outcome's name.
--   instance_key [INTEGER] The instance's number in work.risk_instances.
--   weight [DOUBLE] How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored.

-- A Python step fills this table.
