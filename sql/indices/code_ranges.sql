-- indices.code_ranges: table, version 1, compiled from models/indices/scores.py
-- The codes of each condition, as ranges that include every code under their ends.
--   index_name [VARCHAR] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [VARCHAR] Name of the condition.
--   system [VARCHAR] Code system: icd9 or icd10.
--   low [VARCHAR] First code of the range.
--   high [VARCHAR] Last code of the range.
--   is_exception [BOOLEAN] Whether the range is taken out of the condition.

-- A Python step fills this table.
