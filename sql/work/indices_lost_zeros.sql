-- work.indices_lost_zeros: table, version 1, compiled from models/indices/scores.py
-- The numbers by which the macros see that undotted ICD-9 codes have lost their leading zeros.
--   number [VARCHAR] No full ICD-9 code, though it is one with a zero in front.

-- A Python step fills this table.
