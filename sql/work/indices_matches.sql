-- work.indices_matches: table, version 1, compiled from models/indices/scores.py
-- The conditions of each code in the data.
--   index_name [VARCHAR] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [VARCHAR] Name of the condition.
--   code_key [INTEGER] The code's number in store.codes.

-- A Python step fills this table.
