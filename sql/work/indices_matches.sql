-- work.indices_matches: table, version 2, compiled from models/indices/scores.py
-- The conditions of each code in the data.
--   index_name [VARCHAR] Name of the index: a built-in one, or one under [indices].
--   published [BOOLEAN] Whether the row is of the code lists as published, or as revised.
--   condition [VARCHAR] Name of the condition.
--   code_key [INTEGER] The code's number in store.codes.

-- A Python step fills this table.
