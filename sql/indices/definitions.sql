-- indices.definitions: table, version 1, compiled from models/indices/scores.py
-- The conditions of each index.
--   index_name [VARCHAR] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [VARCHAR] Name of the condition.
--   title [VARCHAR] The condition in words.
--   superseded_by [VARCHAR] The graver condition beside which this one gives no points under the hierarchy.
--   word [INTEGER] Which of the index's bit masks, from 0. Each holds 31 conditions.
--   bit [INTEGER] The condition's place in its word, from 0.

-- A Python step fills this table.
