-- work.codes_members: table, version 1, compiled from models/codes/tables.py
-- The data's diagnosis codes in each list under [codes].
--   list [VARCHAR] Name of the code list.
--   code_key [INTEGER] The code's number in store.codes.

-- A Python step fills this table.
