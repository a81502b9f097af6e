-- work.indices_points: table, version 2, compiled from models/indices/scores.py
-- The points of each entry that has some condition.
-- Reads: work.indices_present
--   entry_key [INT] The entry's number in cohorts.members.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   conditions [TEXT[]] The entry's conditions, in order of name.
--   points [DOUBLE] Sum of their points.

SELECT
  entry_key,
  index_name,
  LIST_SORT(ARRAY_AGG(condition) FILTER(WHERE condition IS NOT NULL)) AS conditions,
  CAST(SUM(points) AS DOUBLE) AS points
FROM work.indices_present
GROUP BY 1, 2
