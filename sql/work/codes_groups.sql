-- work.codes_groups: table, version 1, compiled from models/codes/grouping.py
-- Each of the data's codes with each group of the study's grouping that holds it. Empty with no grouping.
--   code_key [INTEGER] The code's number in store.codes.
--   category [VARCHAR] The group's name.

-- A Python step fills this table.
