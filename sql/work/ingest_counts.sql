-- work.ingest_counts: table, version 1, compiled from models/registry/quality.py
-- Rows read and kept, by input table. What its query leaves out has a row of its own.
--   source [VARCHAR] The input table: persons, stays, diagnoses and so on.
--   rows_read [BIGINT] Rows read. A line of a wide file counts once for each code in it, and at least once.
--   rows_kept [BIGINT] Rows that passed every rule.
--   records [BIGINT] Rows in core: more than rows_kept where a cell held several codes.

-- A Python step fills this table.
