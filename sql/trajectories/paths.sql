-- trajectories.paths: view, version 1, compiled from models/trajectories/paths.py
-- Paths of three to five categories, in which each step is a directed pair. A person may take several.
-- Reads: work.trajectory_path_groups, work.trajectory_paths
--   path [TEXT] The categories in order, joined by spaces. The last may be death.
--   length [INT] How many categories it has, death included.
--   persons [BIGINT] Persons who took every step in order, each within the window.
--   median_days [DOUBLE] Their median number of days from the first category to the last.
--   deaths [BIGINT] Persons who died within the window after the last; null where the path ends in death.
--   mortality [DOUBLE] The Kaplan-Meier risk of that; null where nobody was followed so long, or deaths are not known.
--   mortality_lower [DOUBLE] Its lower 95% limit.
--   mortality_upper [DOUBLE] Its upper 95% limit.
--   path_group [INT] The group's number, from 1 by falling number of categories.

SELECT
  trajectory_paths.path,
  trajectory_paths.length,
  trajectory_paths.persons,
  trajectory_paths.median_days,
  trajectory_paths.deaths,
  trajectory_paths.mortality,
  trajectory_paths.mortality_lower,
  trajectory_paths.mortality_upper,
  trajectory_path_groups.path_group
FROM work.trajectory_paths
LEFT OUTER JOIN work.trajectory_path_groups ON trajectory_paths.path = trajectory_path_groups.path
