-- indices.codes: view, version 2, compiled from models/indices/scores.py
-- The codes in the data that belong to each condition, by the revised lists.
-- Reads: store.codes, work.indices_matches
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   condition [TEXT] Name of the condition.
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.

WITH indices_matches_filtered AS (
  SELECT *
  FROM work.indices_matches
  WHERE NOT COALESCE(published, FALSE)
)
SELECT
  indices_matches_filtered.index_name,
  indices_matches_filtered.condition,
  codes.system,
  codes.code,
  codes.title
FROM indices_matches_filtered
INNER JOIN store.codes ON indices_matches_filtered.code_key = codes.code_key
