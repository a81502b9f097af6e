-- work.indices_present: table, version 2, compiled from models/indices/scores.py
-- The conditions that each entry has, with their points.
--   entry_key [INTEGER] The entry's number in cohorts.members.
--   index_name [VARCHAR] Name of the index: a built-in one, or one under [indices].
--   condition [VARCHAR] Name of the condition.
--   points [DECIMAL(18,6)] What the condition adds to the score: its weight, or 0 where a graver one supersedes it.

-- A Python step fills this table.
