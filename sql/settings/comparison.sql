-- settings.comparison: table, version 1, compiled from models/phenotypes/comparison_groups.py
-- How the matched sets are followed. One row, or none if the analysis is off.
-- Keys: follow_up_end
--   follow_up_end [DATE] Deaths and later diagnoses of the matched persons count up to the day before this. Default: for as long as each person is followed.

-- A Python step fills this table.
