-- work.risk_diabetes_signs: view, version 1, compiled from models/risk/cohort.py
-- The signs of type 2 diabetes that are known at each observation's end.
-- Reads: work.risk_diabetes_events, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   signs [BIGINT] Diagnoses of type 2 diabetes and purchases, without purchases around gestational diabetes.
--   since [DATE] Day of the first sign of diabetes, or of the first cohort entry.
--   latest [DATE] Day of the latest sign.
--   metformin_only [BOOLEAN] Whether every sign is a purchase of metformin.

SELECT
  t6.person_key,
  t6.observation_end,
  COUNT(*) AS signs,
  MIN(t6.date) AS since,
  MAX(t6.date) AS latest,
  BOOL_AND(CAST(t6.metformin AS BOOLEAN)) AS metformin_only
FROM (
  SELECT
    *
  FROM (
    SELECT
      risk_diabetes_events.person_key,
      risk_diabetes_events.date,
      risk_diabetes_events.metformin,
      risk_diabetes_events.void_after,
      t4.person_key AS person_key_right,
      t4.observation_end
    FROM work.risk_diabetes_events AS risk_diabetes_events
    INNER JOIN (
      SELECT
        risk_windows.person_key,
        risk_windows.observation_end
      FROM work.risk_windows AS risk_windows
    ) AS t4
      ON risk_diabetes_events.person_key = t4.person_key AND risk_diabetes_events.date < t4.observation_end
  ) AS t5
  WHERE
    (
      t5.void_after IS NULL
    )
    OR (
      t5.void_after >= t5.observation_end
    )
) AS t6
GROUP BY
  1,
  2
