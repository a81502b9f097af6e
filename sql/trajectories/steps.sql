-- trajectories.steps: table, version 1, compiled from models/trajectories/paths.py
-- The steps of each path.
--   path [VARCHAR] The categories in order, joined by spaces. The last may be death.
--   step [INTEGER] The step's place in the path, from 1.
--   earlier [VARCHAR] The category that it leaves.
--   later [VARCHAR] The category that it reaches, or death.
--   persons [BIGINT] Persons who took the whole path.
--   median_days [DOUBLE] Their median number of days for this step.

-- A Python step fills this table.
