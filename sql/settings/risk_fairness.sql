-- settings.risk_fairness: table, version 1, compiled from models/risk_fairness.py
-- One row with the limit of the fairness ratios.
--   epsilon [DOUBLE] A ratio should lie between this and its reciprocal.

-- A Python step fills this table.
