-- work.risk_diabetes_drugs: table, version 2, compiled from models/risk/cohort.py
-- The drugs that the built-in cohort counts: glucose-lowering drugs other than insulin.
--   atc [VARCHAR] ATC code.
--   metformin [BOOLEAN] Whether it is metformin alone.
--   other_use [BOOLEAN] Whether it also treats obesity or heart failure.

-- A Python step fills this table.
