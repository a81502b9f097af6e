-- indices.weights: table, version 2, compiled from models/indices/scores.py
-- The points of each condition, in each set of weights.
--   index_name [VARCHAR] Name of the index: a built-in one, or one under [indices].
--   weights [VARCHAR] Name of the set of weights.
--   is_default [BOOLEAN] Whether this set is the index's default.
--   condition [VARCHAR] Name of the condition.
--   weight [DECIMAL(18,6)] The condition's points.
--   needs [VARCHAR] A condition without which this one gives no points.

-- A Python step fills this table.
