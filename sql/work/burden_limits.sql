-- work.burden_limits: table, version 1, compiled from models/burden/measures.py
-- The exact Poisson limits of each count of new cases, which SQL has no function for.
--   numerator [BIGINT] The count.
--   fewest [DOUBLE] Its lower 95% limit.
--   most [DOUBLE] Its upper 95% limit.

-- A Python step fills this table.
