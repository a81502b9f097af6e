-- quality.rejects: table, version 1, compiled from models/registry/quality.py
-- One row per rejected row of the source.
--   source [VARCHAR] The input table: persons, stays, diagnoses and so on.
--   file [VARCHAR] The file, named from the source folder.
--   line [BIGINT] Line of a text file, row of a sheet, or else the row's number from 1.
--   reason [VARCHAR] Why the row was rejected.
--   raw [VARCHAR] The row's mapped columns as JSON; null if it could be that of a person who has opted out.

-- A Python step fills this table.
