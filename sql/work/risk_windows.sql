-- work.risk_windows: portable table, version 2, compiled from models/risk/cohort.py
-- Every window of everyone who ever enters the cohort. Windows that end on the same day count once.
-- Reads: settings.risk_windows, work.risk_origins
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.

WITH risk_origins_with_target_end AS (
  SELECT
    risk_origins.person_key,
    risk_windows.number,
    CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.observation_from) AS DATE) AS observation_start,
    CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.observation_to) AS DATE) AS observation_end,
    CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.target_from) AS DATE) AS target_start,
    CAST(CAST(CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.target_to) AS DATE) AS TIMESTAMP) + TO_DAYS(risk_windows.target_days) AS DATE) AS target_end
  FROM work.risk_origins
  CROSS JOIN settings.risk_windows
),
risk_origins_with_place AS (
  SELECT
    person_key,
    number,
    observation_start,
    observation_end,
    target_start,
    target_end,
    ROW_NUMBER() OVER (
      PARTITION BY person_key, observation_end
      ORDER BY number ASC, observation_start ASC, target_start ASC, target_end ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS place
  FROM risk_origins_with_target_end
),
risk_origins_filtered AS (
  SELECT *
  FROM risk_origins_with_place
  WHERE place = 0
)
SELECT risk_origins_filtered.* EXCLUDE (place)
FROM risk_origins_filtered
