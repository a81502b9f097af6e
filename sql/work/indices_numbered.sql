-- work.indices_numbered: view, version 1, compiled from models/indices/scores.py
-- The codes that count. Sorting long histories by a number takes far less memory than by three names.
-- Reads: work.indices_counted
--   cohort [TEXT] The cohort's name in the study file.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.
--   code_key [INT] The code's number in store.codes.
--   condition_key [INT] A number for the cohort, index and condition.

SELECT
  cohort,
  index_name,
  condition,
  code_key,
  CAST(DENSE_RANK() OVER (
    ORDER BY cohort ASC, index_name ASC, condition ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS condition_key
FROM work.indices_counted
