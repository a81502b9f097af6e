-- meta.size_history: table, version 1, compiled from models/shared/meta.py
-- Sizes of tables, cohorts and clusterings after each refresh.
--   run_id [INTEGER] The refresh, counted from 1.
--   measure [VARCHAR] What is counted.
--   subject [VARCHAR] The table, cohort or clustering.
--   size [BIGINT] The count.

-- A Python step fills this table.
