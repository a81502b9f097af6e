-- work.risk_retention: table, version 1, compiled from models/risk/labels.py
-- How well each outcome's target windows are followed.
--   outcome [VARCHAR] The outcome's name.
--   retained [DOUBLE] The chance of staying covered to a window's end: among the test persons or the rest, if lower.

-- A Python step fills this table.
