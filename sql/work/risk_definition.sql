-- work.risk_definition: table, version 1, compiled from models/risk/results.py
-- One row with all that another registry needs to find the same instances, outcomes and features.
--   definition [JSON] Tables of a study file: risk, cohort and codes. It names no file.

-- A Python step fills this table.
