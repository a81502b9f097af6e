-- work.trajectory_groups: table, version 1, compiled from models/trajectories/paths.py
-- The community of each category in the graph of the paths.
--   earlier [VARCHAR] The category.
--   path_group [INTEGER] The group's number, from 1 by falling number of categories.

-- A Python step fills this table.
