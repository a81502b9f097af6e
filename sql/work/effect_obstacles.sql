-- work.effect_obstacles: table, version 1, compiled from models/effects/members.py
-- Why a comparison has no arms to compare.
--   effect [VARCHAR] The comparison's name in the study file.
--   verdict [VARCHAR] The reason, in words.

-- A Python step fills this table.
