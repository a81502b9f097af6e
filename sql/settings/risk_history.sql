-- settings.risk_history: table, version 1, compiled from models/risk_features.py
-- One row on the look-back.
--   months [INTEGER] Months in which a condition counts.

-- A Python step fills this table.
