-- settings.subgroup_follow_up: table, version 2, compiled from models/subgroups/outcomes.py
-- One row with the ends of the subgroups' follow-up.
-- Keys: follow_to, follow_from_index
--   follow_to [VARCHAR] Where the follow-up of the living ends: with their coverage, or at their last stay.
--   follow_from_index [BOOLEAN] Also give survival from the index date, which rewards living long enough to be diagnosed.

-- A Python step fills this table.
