-- work.risk_diabetes_doubts: view, version 1, compiled from models/risk/cohort.py
-- What speaks against type 2 diabetes at each observation's end.
-- Reads: work.risk_diabetes_diagnoses, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   type1 [BOOLEAN] Whether the latest day with a diagnosis of type 1 or type 2 diabetes has one of type 1.
--   pcos [BOOLEAN] Whether polycystic ovary syndrome has been diagnosed.

SELECT
  t7.person_key,
  t7.observation_end,
  COALESCE(
    MAX(t7.date) FILTER(WHERE
      t7.kind = 'type1_diabetes') >= MAX(t7.date) FILTER(WHERE
      t7.kind = 'type2_diabetes'),
    MAX(t7.date) FILTER(WHERE
      t7.kind = 'type1_diabetes') IS NOT NULL
  ) AS type1,
  BOOL_OR(CAST(t7.kind = 'polycystic_ovary_syndrome' AS BOOLEAN)) AS pcos
FROM (
  SELECT
    risk_diabetes_diagnoses.person_key,
    risk_diabetes_diagnoses.date,
    risk_diabetes_diagnoses.kind,
    t5.person_key AS person_key_right,
    t5.observation_end
  FROM work.risk_diabetes_diagnoses AS risk_diabetes_diagnoses
  INNER JOIN (
    SELECT DISTINCT
      risk_diabetes_diagnoses_2.person_key
    FROM work.risk_diabetes_diagnoses AS risk_diabetes_diagnoses_2
    WHERE
      risk_diabetes_diagnoses_2.kind IN ('type1_diabetes', 'polycystic_ovary_syndrome')
  ) AS t6
    ON risk_diabetes_diagnoses.person_key = t6.person_key
  INNER JOIN (
    SELECT
      risk_windows.person_key,
      risk_windows.observation_end
    FROM work.risk_windows AS risk_windows
  ) AS t5
    ON risk_diabetes_diagnoses.person_key = t5.person_key AND risk_diabetes_diagnoses.date < t5.observation_end
) AS t7
GROUP BY
  1,
  2
