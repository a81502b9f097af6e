-- work.trajectory_path_groups: view, version 1, compiled from models/trajectories/paths.py
-- Each path's group: the one that most of its steps start in.
-- Reads: trajectories.steps, work.trajectory_groups
--   path [TEXT] The categories in order, joined by spaces. The last may be death.
--   path_group [INT] The group's number, from 1 by falling number of categories.

WITH votes AS (
  SELECT steps.path, trajectory_groups.path_group, COUNT(*) * 10 + MAX(steps.step) AS vote
  FROM trajectories.steps
  INNER JOIN work.trajectory_groups ON steps.earlier = trajectory_groups.earlier
  GROUP BY 1, 2
)
SELECT path, FIRST(path_group ORDER BY vote DESC) AS path_group
FROM votes
GROUP BY 1
