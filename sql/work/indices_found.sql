-- work.indices_found: portable table, version 2, compiled from models/indices/scores.py
-- The conditions in each entry's window.
-- Reads: work.indices_in_index_stay, work.indices_in_window
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.

WITH indices_in_window_combined AS (
  SELECT *
  FROM work.indices_in_window
  UNION ALL
  SELECT *
  FROM work.indices_in_index_stay
),
indices_in_window_by_condition AS (
  SELECT entry_key, index_name, condition, SUM(diagnoses) AS diagnoses
  FROM indices_in_window_combined
  GROUP BY 1, 2, 3
)
SELECT entry_key, index_name, condition
FROM indices_in_window_by_condition
WHERE diagnoses > 0
