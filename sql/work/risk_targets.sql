-- work.risk_targets: table, version 1, compiled from models/risk/labels.py
-- The outcomes that have enough events for a model.
--   outcome [VARCHAR] The outcome's name.

-- A Python step fills this table.
