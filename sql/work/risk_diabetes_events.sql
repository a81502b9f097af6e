-- work.risk_diabetes_events: portable table, version 1, compiled from models/risk/cohort.py
-- The signs of type 2 diabetes: at most one diagnosis and one purchase a day.
-- Reads: store.drugs, work.risk_diabetes_diagnoses, work.risk_diabetes_drugs
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the diagnosis or purchase.
--   metformin [BOOLEAN] Whether it is a purchase of nothing but metformin.
--   void_after [DATE] Day of the first diagnosis of gestational diabetes within 280 days of a purchase.

SELECT
  *
FROM (
  SELECT
    t8.person_key,
    t8.date,
    BOOL_AND(CAST(t8.metformin AS BOOLEAN)) AS metformin,
    MIN(t8.pregnant) AS void_after
  FROM (
    SELECT
      drugs.person_key,
      drugs.date,
      risk_diabetes_drugs.metformin,
      t7.mother,
      t7.pregnant
    FROM store.drugs AS drugs
    INNER JOIN work.risk_diabetes_drugs AS risk_diabetes_drugs
      ON drugs.atc = risk_diabetes_drugs.atc
    LEFT OUTER JOIN (
      SELECT
        risk_diabetes_diagnoses.person_key AS mother,
        risk_diabetes_diagnoses.date AS pregnant
      FROM work.risk_diabetes_diagnoses AS risk_diabetes_diagnoses
      WHERE
        risk_diabetes_diagnoses.kind = 'gestational_diabetes'
    ) AS t7
      ON drugs.person_key = t7.mother
      AND ABS(DATE_DIFF('DAY', drugs.date, t7.pregnant)) <= 280
  ) AS t8
  GROUP BY
    1,
    2
) AS t9
UNION ALL
SELECT
  *
FROM (
  SELECT
    risk_diabetes_diagnoses.person_key,
    risk_diabetes_diagnoses.date,
    FALSE AS metformin,
    CAST(NULL AS DATE) AS void_after
  FROM work.risk_diabetes_diagnoses AS risk_diabetes_diagnoses
  WHERE
    risk_diabetes_diagnoses.kind = 'type2_diabetes'
) AS t5
