-- work.risk_condition_codes: table, version 1, compiled from models/risk/features.py
-- The diagnosis codes of each condition.
--   item [INTEGER] The number of what is measured, within its family.
--   code_key [INTEGER] The code's number in store.codes.

-- A Python step fills this table.
