-- work.indices_differing: view, version 1, compiled from models/indices/scores.py
-- The entries whose conditions differ between the published and the revised code lists.
-- Reads: work.indices_found
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].

WITH indices_found_by_condition AS (
  SELECT entry_key, index_name, condition, COUNT(*) AS lists
  FROM work.indices_found
  WHERE variant <> 'both'
  GROUP BY 1, 2, 3
)
SELECT DISTINCT entry_key, index_name
FROM indices_found_by_condition
WHERE lists = 1
