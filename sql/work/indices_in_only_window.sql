-- work.indices_in_only_window: view, version 1, compiled from models/indices/scores.py
-- The diagnoses in the window of each person who has one entry. These need no sorting.
-- Reads: work.indices_numbered, work.indices_placed, work.indices_reach
--   entry_key [INT] The person's only entry; null if there are several.
--   condition_key [INT] A number for the cohort, index and condition.
--   diagnoses [BIGINT] What the row adds to the number of the condition's diagnoses that count.

WITH indices_reach_filtered AS (
  SELECT *
  FROM work.indices_reach
  WHERE entry_key IS NOT NULL
),
indices_placed_joined AS (
  SELECT
    indices_placed.person_key,
    indices_placed.stay_key,
    indices_placed.code_key,
    indices_placed.date,
    indices_placed.role,
    indices_placed.present_on_admission,
    indices_placed."position",
    indices_reach_filtered.cohort,
    indices_reach_filtered.low,
    indices_reach_filtered.high,
    indices_reach_filtered.entry_key
  FROM work.indices_placed
  INNER JOIN indices_reach_filtered ON indices_placed.person_key = indices_reach_filtered.person_key
),
indices_placed_filtered AS (
  SELECT *
  FROM indices_placed_joined
  WHERE "position" BETWEEN low AND high
)
SELECT indices_placed_filtered.entry_key, indices_numbered.condition_key, 1 AS diagnoses
FROM indices_placed_filtered
INNER JOIN work.indices_numbered
  ON indices_placed_filtered.cohort = indices_numbered.cohort
  AND indices_placed_filtered.code_key = indices_numbered.code_key
WHERE
  NOT COALESCE(indices_numbered.secondary_only AND indices_placed_filtered.role = 'primary', FALSE)
  AND COALESCE(
    indices_numbered.on_admission = COALESCE(indices_placed_filtered.present_on_admission, TRUE),
    TRUE
  )
