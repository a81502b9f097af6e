-- quality.rules: table, version 1, compiled from models/registry/quality.py
-- Rows rejected, dropped or repaired, by input table and rule.
--   source [VARCHAR] The input table: persons, stays, diagnoses and so on.
--   action [VARCHAR] rejected (faulty, and listed in quality.rejects), dropped (not wanted) or repaired (and kept).
--   rule [VARCHAR] The reason.
--   rows [BIGINT] Rows to which the rule applied.

-- A Python step fills this table.
