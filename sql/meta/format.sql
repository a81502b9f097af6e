-- meta.format: table, version 1, compiled from models/shared/meta.py
-- Marks the file as a comorbase warehouse.
--   version [INTEGER] Version of the file's format.

-- A Python step fills this table.
