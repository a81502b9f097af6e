-- work.export_quality_outside_life: view, version 1, compiled from models/registry/exports.py
-- The rules, with their table's persons.
-- Reads: quality.outside_life, work.export_quality_tables
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   action [TEXT] rejected (faulty, and listed in quality.rejects), dropped (not wanted) or repaired (and kept).
--   rule [TEXT] The reason.
--   rows [BIGINT] Rows to which the rule applied.
--   persons [BIGINT] The persons who have these rows.

SELECT
  outside_life.source,
  outside_life.action,
  outside_life.rule,
  outside_life.rows,
  export_quality_tables.persons
FROM quality.outside_life
INNER JOIN work.export_quality_tables ON outside_life.source = export_quality_tables.source
