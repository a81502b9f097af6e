-- work.indices_hierarchy: table, version 1, compiled from models/indices/scores.py
-- Each condition with every one that it supersedes, down the whole chain.
--   index_name [VARCHAR] Name of the index: a built-in one, or one under [indices].
--   condition [VARCHAR] Name of the condition.
--   milder [VARCHAR] A condition that gives no points beside it.

-- A Python step fills this table.
