-- work.risk_windows: portable table, version 1, compiled from models/risk/cohort.py
-- Every window of everyone who ever enters the cohort. Windows that end on the same day count once.
-- Reads: settings.risk_windows, work.risk_origins
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.

SELECT
  t6.*
  EXCLUDE (place)
FROM (
  SELECT
    *
  FROM (
    SELECT
      t4.person_key,
      t4.number,
      t4.observation_start,
      t4.observation_end,
      t4.target_start,
      t4.target_end,
      ROW_NUMBER() OVER (
        PARTITION BY t4.person_key, t4.observation_end
        ORDER BY t4.number ASC, t4.observation_start ASC, t4.target_start ASC, t4.target_end ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1 AS place
    FROM (
      SELECT
        risk_origins.person_key,
        risk_windows.number,
        CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.observation_from) AS DATE) AS observation_start,
        CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.observation_to) AS DATE) AS observation_end,
        CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.target_from) AS DATE) AS target_start,
        CAST(CAST(CAST(CAST(risk_origins.origin AS TIMESTAMP) + TO_MONTHS(risk_windows.target_to) AS DATE) AS TIMESTAMP) + TO_DAYS(risk_windows.target_days) AS DATE) AS target_end
      FROM work.risk_origins AS risk_origins
      CROSS JOIN settings.risk_windows AS risk_windows
    ) AS t4
  ) AS t5
  WHERE
    t5.place = 0
) AS t6
