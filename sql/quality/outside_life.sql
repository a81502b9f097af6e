-- quality.outside_life: view, version 2, compiled from models/registry/quality.py
-- Rows dated before birth or after death, and whether they were rejected or repaired.
-- Reads: quality.rules
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   action [TEXT] rejected (faulty, and listed in quality.rejects), dropped (not wanted) or repaired (and kept).
--   rule [TEXT] The reason.
--   rows [BIGINT] Rows to which the rule applied.

SELECT *
FROM quality.rules
WHERE
  rule IN (
    'before birth',
    'after death',
    'moved back to the day of death',
    'start moved up to the day of birth',
    'death before birth, so both are left empty'
  )
