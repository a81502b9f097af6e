-- burden.diseases: table, version 1, compiled from models/burden/measures.py
-- The diseases whose burden is measured.
--   disease [VARCHAR] A category, or an entry of `diseases`.
--   title [VARCHAR] What it means.

-- A Python step fills this table.
