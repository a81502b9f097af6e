-- work.indices_rules: table, version 1, compiled from models/indices/scores.py
-- What each index asks of persons and diagnoses, with a row for each age that adds a point.
--   index_name [VARCHAR] Name of the index: a built-in one, or one under [indices].
--   from_age [INTEGER] An age that adds a point; null if there is none.
--   always_age [BOOLEAN] Whether the points for age are part of the index, and no option.
--   female [INTEGER] The points of a woman.
--   secondary_only [BOOLEAN] Whether primary diagnoses are left out.

-- A Python step fills this table.
