-- settings.index_codes: table, version 1, compiled from models/phenotypes/comparison_groups.py
-- The categories of each index code of the matched comparison.
--   index_code [VARCHAR] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   title [VARCHAR] What the index code stands for.
--   category [VARCHAR] A diagnosis category that counts as the index code.

-- A Python step fills this table.
