-- work.risk_column_inputs: table, version 1, compiled from models/risk/features.py
-- The columns of persons and stays that the study names as features, for everyone who ever enters the cohort.
--   name [VARCHAR] The column's name; stay.<name> for a column of stays.
--   person_key [INTEGER] The person's number in this build.
--   date [DATE] Last day of the stay; null for a column of persons.
--   sequence [INTEGER] The stay's place among the person's stays.
--   text [VARCHAR] The value.

-- A Python step fills this table.
