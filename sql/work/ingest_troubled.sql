-- work.ingest_troubled: table, version 1, compiled from models/registry/quality.py
-- Those with a rejected or repaired row, whose rows are checked again after every delivery.
--   owner [UBIGINT] A hash of the person's id or, if odd, of a stay's.

-- A Python step fills this table.
