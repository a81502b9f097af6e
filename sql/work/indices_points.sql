-- work.indices_points: table, version 1, compiled from models/indices/scores.py
-- The points of each entry that has some condition.
-- Reads: work.indices_present
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   points [DOUBLE] Sum of the points of the entry's conditions.

SELECT
  indices_present.entry_key,
  indices_present.index_name,
  CAST(SUM(indices_present.points) AS DOUBLE) AS points
FROM work.indices_present AS indices_present
GROUP BY
  1,
  2
