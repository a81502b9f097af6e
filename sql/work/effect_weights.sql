-- work.effect_weights: table, version 1, compiled from models/effects/members.py
-- What adjustment makes of each entry.
--   entry_key [INTEGER] The entry's number in this build, unique over all comparisons. Not stable.
--   set_id [INTEGER] The matched set, from 1; null where there are no sets.
--   propensity [DOUBLE] The chance of being in the exposed arm, given what is adjusted for.
--   weight [DOUBLE] The entry's weight in adjusted risks, and in the adjusted ratio of overlap and matching.

-- A Python step fills this table.
