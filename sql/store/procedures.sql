-- store.procedures: table, version 1, compiled from models/registry/core.py
-- One row per recorded procedure.
--   person_key [INTEGER] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.
--   code [VARCHAR] Procedure code in upper case with no dot.
--   date [DATE] Day of the procedure: its own date, or else the last day of its stay.

-- A Python step fills this table.
