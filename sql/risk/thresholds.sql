-- risk.thresholds: table, version 1, compiled from models/risk/fairness.py
-- The thresholds of risk at which each outcome's confusion matrices are counted.
--   outcome [VARCHAR] The outcome's name.
--   step [INTEGER] The threshold's place among the outcome's thresholds, from 1 for the lowest.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
--   stated [BOOLEAN] Whether this is the study's threshold. By default that is the event rate in training.

-- A Python step fills this table.
