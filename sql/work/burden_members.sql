-- work.burden_members: table, version 1, compiled from models/burden/measures.py
-- The codes of each disease and chronic condition.
--   chronic [BOOLEAN] Whether it is a chronic condition, and not one of the diseases.
--   name [VARCHAR] Its name.
--   code_key [INTEGER] The code's number in store.codes; null in one row, so that a name with no code has one.

-- A Python step fills this table.
