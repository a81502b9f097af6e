-- work.risk_diabetes_doubts: view, version 2, compiled from models/risk/cohort.py
-- What speaks against type 2 diabetes at each observation's end.
-- Reads: work.risk_diabetes_diagnoses, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   type1 [BOOLEAN] Whether the latest day with a diagnosis of type 1 or type 2 diabetes has one of type 1.
--   pcos [BOOLEAN] Whether polycystic ovary syndrome has been diagnosed.

WITH risk_diabetes_diagnoses_distinct AS (
  SELECT DISTINCT person_key
  FROM work.risk_diabetes_diagnoses
  WHERE kind IN ('type1_diabetes', 'polycystic_ovary_syndrome')
)
SELECT
  risk_diabetes_diagnoses.person_key,
  risk_windows.observation_end,
  COALESCE(
    MAX(risk_diabetes_diagnoses.date) FILTER(WHERE
      risk_diabetes_diagnoses.kind = 'type1_diabetes') >= MAX(risk_diabetes_diagnoses.date) FILTER(WHERE
      risk_diabetes_diagnoses.kind = 'type2_diabetes'),
    MAX(risk_diabetes_diagnoses.date) FILTER(WHERE
      risk_diabetes_diagnoses.kind = 'type1_diabetes') IS NOT NULL
  ) AS type1,
  BOOL_OR(CAST(risk_diabetes_diagnoses.kind = 'polycystic_ovary_syndrome' AS BOOLEAN)) AS pcos
FROM work.risk_diabetes_diagnoses
INNER JOIN risk_diabetes_diagnoses_distinct
  ON risk_diabetes_diagnoses.person_key = risk_diabetes_diagnoses_distinct.person_key
INNER JOIN work.risk_windows
  ON risk_diabetes_diagnoses.person_key = risk_windows.person_key
  AND risk_diabetes_diagnoses.date < risk_windows.observation_end
GROUP BY 1, 2
