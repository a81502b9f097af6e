-- work.risk_diabetes_diagnoses: portable table, version 2, compiled from models/risk/cohort.py
-- The days with a diagnosis that the built-in cohort looks at.
-- Reads: store.diagnoses, work.risk_diabetes_codes
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   kind [TEXT] type2_diabetes, type1_diabetes, polycystic_ovary_syndrome or gestational_diabetes.

WITH diagnoses_joined AS (
  SELECT diagnoses.person_key, diagnoses.date, risk_diabetes_codes.kind
  FROM store.diagnoses
  INNER JOIN work.risk_diabetes_codes ON diagnoses.code_key = risk_diabetes_codes.code_key
)
SELECT DISTINCT *
FROM diagnoses_joined
