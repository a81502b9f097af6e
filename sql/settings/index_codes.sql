-- settings.index_codes: table, version 1, compiled from models/phenotypes/groups.py
-- The categories of each index code that was examined.
--   index_code [VARCHAR] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   title [VARCHAR] What the index code stands for.
--   category [VARCHAR] A diagnosis category that counts as the index code.

-- A Python step fills this table.
