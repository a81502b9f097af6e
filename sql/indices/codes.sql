-- indices.codes: view, version 2, compiled from models/indices/scores.py
-- The codes in the data that belong to each condition.
-- Reads: store.codes, work.indices_matches
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.

SELECT indices_matches.index_name, indices_matches.condition, codes.system, codes.code, codes.title
FROM work.indices_matches
INNER JOIN store.codes ON indices_matches.code_key = codes.code_key
