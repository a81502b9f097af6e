-- work.effect_follow_up: table, version 1, compiled from models/effects/members.py
-- For how long each entry is followed in the scan.
--   entry_key [INTEGER] The entry's number in this build, unique over all comparisons. Not stable.
--   start_day [INTEGER] Days from the index date to day 0 of follow-up.
--   days [INTEGER] Days from then to death or censoring.

-- A Python step fills this table.
