-- work.export_quality_repairs: view, version 1, compiled from models/registry/exports.py
-- The rules, with their table's persons.
-- Reads: quality.repairs, work.export_quality_tables
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   rule [TEXT] The reason.
--   rows [BIGINT] Rows to which the rule applied.
--   persons [BIGINT] The persons who have these rows.

SELECT repairs.source, repairs.rule, repairs.rows, export_quality_tables.persons
FROM quality.repairs
INNER JOIN work.export_quality_tables ON repairs.source = export_quality_tables.source
