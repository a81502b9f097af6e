-- work.risk_diabetes_events: portable table, version 2, compiled from models/risk/cohort.py
-- The signs of type 2 diabetes: at most one diagnosis and one purchase a day.
-- Reads: store.drugs, work.risk_diabetes_diagnoses, work.risk_diabetes_drugs
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the diagnosis or purchase.
--   metformin [BOOLEAN] Whether it is a purchase of nothing but metformin, or drugs that have other uses.
--   other_use [BOOLEAN] Whether it is a purchase of nothing but drugs that also treat obesity or heart failure.
--   void_after [DATE] Day of the first diagnosis of gestational diabetes within 280 days of a purchase.

WITH risk_diabetes_diagnoses_filtered AS (
  SELECT person_key AS mother, date AS pregnant
  FROM work.risk_diabetes_diagnoses
  WHERE kind = 'gestational_diabetes'
),
drugs_with_metformin AS (
  SELECT
    drugs.person_key,
    drugs.date,
    risk_diabetes_drugs.other_use,
    risk_diabetes_drugs.metformin OR risk_diabetes_drugs.other_use AS metformin,
    risk_diabetes_diagnoses_filtered.pregnant
  FROM store.drugs
  INNER JOIN work.risk_diabetes_drugs ON drugs.atc = risk_diabetes_drugs.atc
  LEFT OUTER JOIN risk_diabetes_diagnoses_filtered
    ON drugs.person_key = risk_diabetes_diagnoses_filtered.mother
    AND ABS(DATE_DIFF('DAY', drugs.date, risk_diabetes_diagnoses_filtered.pregnant)) <= 280
)
SELECT
  person_key,
  date,
  BOOL_AND(CAST(metformin AS BOOLEAN)) AS metformin,
  BOOL_AND(CAST(other_use AS BOOLEAN)) AS other_use,
  MIN(pregnant) AS void_after
FROM drugs_with_metformin
GROUP BY 1, 2
UNION ALL
SELECT person_key, date, FALSE AS metformin, FALSE AS other_use, CAST(NULL AS DATE) AS void_after
FROM work.risk_diabetes_diagnoses
WHERE kind = 'type2_diabetes'
