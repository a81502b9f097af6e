-- work.indices_numbered: view, version 1, compiled from models/indices/scores.py
-- The codes that count. Sorting long histories by a number takes far less memory than by three names.
-- Reads: work.indices_counted
--   cohort [TEXT] The cohort's name in the study file.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   condition [TEXT] Name of the condition.
--   code_key [INT] The code's number in store.codes.
--   variant [TEXT] both: the published and revised lists agree on the condition in these data. Otherwise used for the list that the cohort takes, and other for the one that it is compared with.
--   secondary_only [BOOLEAN] Whether primary diagnoses are left out.
--   on_admission [BOOLEAN] Whether a diagnosis must have been present on admission, or must not; null for either.
--   condition_key [INT] A number for the cohort, index and condition.

SELECT
  cohort,
  index_name,
  condition,
  code_key,
  variant,
  secondary_only,
  on_admission,
  CAST(DENSE_RANK() OVER (
    ORDER BY cohort ASC, index_name ASC, condition ASC, variant ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS condition_key
FROM work.indices_counted
