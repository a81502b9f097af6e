-- work.risk_drug_codes: table, version 1, compiled from models/risk/features.py
-- The drugs of each drug group.
--   item [INTEGER] The number of what is measured, within its family.
--   drug [VARCHAR] An ATC code or, where there is none, a drug's name in lower case.

-- A Python step fills this table.
