-- quality.queries: table, version 1, compiled from models/registry/quality.py
-- The SQL that gave each input table, where the study or a preset has some.
--   source [VARCHAR] The input table: persons, stays, diagnoses and so on.
--   query [VARCHAR] The query as it ran.

-- A Python step fills this table.
