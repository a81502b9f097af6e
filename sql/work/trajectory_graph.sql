-- work.trajectory_graph: portable table, version 1, compiled from models/trajectories/paths.py
-- The steps of all paths, except those to death, which would join every group.
-- Reads: trajectories.steps
--   earlier [TEXT] The category that it leaves.
--   later [TEXT] The category that it reaches, or death.
--   weight [BIGINT] Persons, added up over the paths.

SELECT earlier, later, SUM(persons) AS weight
FROM trajectories.steps
WHERE later <> 'death'
GROUP BY 1, 2
