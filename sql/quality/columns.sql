-- quality.columns: table, version 1, compiled from models/registry/quality.py
-- Where each standard column was read from.
--   source [VARCHAR] The input table: persons, stays, diagnoses and so on.
--   name [VARCHAR] The standard column.
--   read_from [VARCHAR] The source's column or columns; null where it has none, or the calendar has no use for it.

-- A Python step fills this table.
