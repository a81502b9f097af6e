-- work.indices_counted: table, version 1, compiled from models/indices/scores.py
-- The codes that count towards each condition in each cohort: all its matches but those that the cohort leaves out.
--   cohort [VARCHAR] The cohort's name in the study file.
--   index_name [VARCHAR] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [VARCHAR] Name of the condition.
--   code_key [INTEGER] The code's number in store.codes.

-- A Python step fills this table.
