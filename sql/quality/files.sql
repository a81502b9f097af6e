-- quality.files: table, version 1, compiled from models/registry/quality.py
-- The files that were read.
--   source [VARCHAR] The input table: persons, stays, diagnoses and so on.
--   file [VARCHAR] The file, named from the source folder.
--   rows [BIGINT] Rows below the file's header.

-- A Python step fills this table.
