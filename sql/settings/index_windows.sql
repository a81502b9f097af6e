-- settings.index_windows: table, version 1, compiled from models/indices/scores.py
-- Which diagnoses count towards each cohort's indices.
--   cohort [VARCHAR] The cohort's name in the study file.
--   lookback_months [INTEGER] Months before the index day from which diagnoses count; null for no such limit.
--   lookback_days [INTEGER] Days before the index day from which diagnoses count; null for no such limit.
--   index_stay [BOOLEAN] Whether the index stay and the index day count.

-- A Python step fills this table.
