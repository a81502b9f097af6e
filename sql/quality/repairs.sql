-- quality.repairs: view, version 2, compiled from models/registry/quality.py
-- Kept rows that were repaired, by input table and repair.
-- Reads: quality.rules
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   rule [TEXT] The reason.
--   rows [BIGINT] Rows to which the rule applied.

SELECT source, rule, rows
FROM quality.rules
WHERE action = 'repaired'
