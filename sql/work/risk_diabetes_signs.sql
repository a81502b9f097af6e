-- work.risk_diabetes_signs: view, version 2, compiled from models/risk/cohort.py
-- The signs of type 2 diabetes that are known at each observation's end.
-- Reads: work.risk_diabetes_events, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   signs [BIGINT] Diagnoses of type 2 diabetes and purchases, without purchases around gestational diabetes.
--   since [DATE] Day of the first sign of diabetes that has no other use, or of the first cohort entry.
--   latest [DATE] Day of the latest sign.
--   metformin_only [BOOLEAN] Whether every sign is a purchase of metformin, or of a drug with other uses.

SELECT
  risk_diabetes_events.person_key,
  risk_windows.observation_end,
  COUNT(*) AS signs,
  MIN(risk_diabetes_events.date) FILTER(WHERE NOT risk_diabetes_events.other_use) AS since,
  MAX(risk_diabetes_events.date) AS latest,
  BOOL_AND(CAST(risk_diabetes_events.metformin AS BOOLEAN)) AS metformin_only
FROM work.risk_diabetes_events
INNER JOIN work.risk_windows
  ON risk_diabetes_events.person_key = risk_windows.person_key
  AND risk_diabetes_events.date < risk_windows.observation_end
WHERE
  risk_diabetes_events.void_after IS NULL
  OR risk_diabetes_events.void_after >= risk_windows.observation_end
GROUP BY 1, 2
