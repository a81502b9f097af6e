-- settings.risk_fairness: table, version 1, compiled from models/risk/fairness.py
-- One row with the limit of the fairness ratios.
-- Keys: epsilon
--   epsilon [DOUBLE] Fairness ratios should lie between this and its reciprocal.

-- A Python step fills this table.
