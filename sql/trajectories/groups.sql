-- trajectories.groups: view, version 1, compiled from models/trajectories/paths.py
-- Groups of paths that run through the same categories.
-- Reads: trajectories.paths
--   path_group [INT] The group's number, from 1 by falling number of categories.
--   paths [BIGINT] How many paths it has.
--   commonest_path [TEXT] The one with the most persons.
--   persons [BIGINT] Persons who took that path.

SELECT
  path_group,
  COUNT(*) AS paths,
  FIRST(path ORDER BY persons DESC, path ASC) FILTER(WHERE path IS NOT NULL) AS commonest_path,
  MAX(persons) AS persons
FROM trajectories.paths
GROUP BY 1
