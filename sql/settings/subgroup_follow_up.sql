-- settings.subgroup_follow_up: table, version 1, compiled from models/subgroups/outcomes.py
-- One row with the end of the subgroups' follow-up.
-- Keys: follow_to
--   follow_to [VARCHAR] Where the follow-up of the living ends: with their coverage, or at their last stay.

-- A Python step fills this table.
