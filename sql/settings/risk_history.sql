-- settings.risk_history: table, version 2, compiled from models/risk/features.py
-- One row on the look-back.
-- Keys: history_years
--   history_years [INTEGER] Look-back for the conditions.

-- A Python step fills this table.
