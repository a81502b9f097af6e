-- phenotypes.diseases: table, version 1, compiled from models/phenotypes/groups.py
-- Each disease that was examined, and whether it has phenotypes.
--   index_code [VARCHAR] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   title [VARCHAR] What the index code stands for.
--   persons [BIGINT] Persons studied who have it in the feature period.
--   phenotypes [INTEGER] How many it has: 0, or at least 2.
--   reason [VARCHAR] Why it has none.

-- A Python step fills this table.
