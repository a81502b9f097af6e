-- work.indices_found: portable table, version 2, compiled from models/indices/scores.py
-- The conditions in each entry's window.
-- Reads: work.indices_in_index_stay, work.indices_in_only_window, work.indices_in_window, work.indices_numbered
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   condition [TEXT] Name of the condition.
--   variant [TEXT] both: the published and revised lists agree on the condition in these data. Otherwise used for the list that the cohort takes, and other for the one that it is compared with.

WITH indices_in_index_stay_combined AS (
  SELECT *
  FROM work.indices_in_index_stay
  UNION ALL
  SELECT *
  FROM work.indices_in_only_window
  UNION ALL
  SELECT *
  FROM work.indices_in_window
),
indices_in_index_stay_by_condition AS (
  SELECT entry_key, condition_key, SUM(diagnoses) AS diagnoses
  FROM indices_in_index_stay_combined
  GROUP BY 1, 2
),
indices_in_index_stay_filtered AS (
  SELECT *
  FROM indices_in_index_stay_by_condition
  WHERE diagnoses > 0
),
indices_numbered_distinct AS (
  SELECT DISTINCT condition_key, index_name, condition, variant
  FROM work.indices_numbered
)
SELECT
  indices_in_index_stay_filtered.entry_key,
  indices_numbered_distinct.index_name,
  indices_numbered_distinct.condition,
  indices_numbered_distinct.variant
FROM indices_in_index_stay_filtered
INNER JOIN indices_numbered_distinct
  ON indices_in_index_stay_filtered.condition_key = indices_numbered_distinct.condition_key
