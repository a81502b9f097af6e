-- work.risk_diabetes_codes: table, version 1, compiled from models/risk/cohort.py
-- The diagnosis codes that the built-in cohort looks at. Empty for any other cohort.
--   code_key [INTEGER] The code's number in store.codes.
--   kind [VARCHAR] type2_diabetes, type1_diabetes, polycystic_ovary_syndrome or gestational_diabetes.

-- A Python step fills this table.
