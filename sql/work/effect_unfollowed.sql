-- work.effect_unfollowed: table, version 1, compiled from models/effects/members.py
-- Why an outcome has no times.
--   effect [VARCHAR] The comparison's name in the study file.
--   outcome [VARCHAR] The outcome's name in the exposed cohort; null for the scan.
--   verdict [VARCHAR] The reason, in words.

-- A Python step fills this table.
