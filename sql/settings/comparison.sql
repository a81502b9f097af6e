-- settings.comparison: table, version 1, compiled from models/comparison_groups.py
-- How the matched sets are followed. One row, or none if the analysis is off.
--   follow_up_end [DATE] The day after the last day on which deaths and later diagnoses count; null for no limit.

-- A Python step fills this table.
