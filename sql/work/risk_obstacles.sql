-- work.risk_obstacles: table, version 1, compiled from models/risk/labels.py
-- The outcomes whose risk the data cannot tell.
--   outcome [VARCHAR] The outcome's name.
--   reason [VARCHAR] Why, and what would mend it.

-- A Python step fills this table.
