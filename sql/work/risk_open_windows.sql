-- work.risk_open_windows: view, version 1, compiled from models/risk/current.py
-- A model of the days after an entry knows no others, so it scores the latest window that is still open.
-- Reads: settings.risk_windows, store.persons, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.

WITH risk_windows_with_months AS (
  SELECT DISTINCT anchor, observation_to - observation_from AS months
  FROM settings.risk_windows
),
persons_joined AS (
  SELECT
    persons.person_key,
    persons.observed_to,
    risk_windows_with_months.anchor,
    risk_windows_with_months.months
  FROM store.persons
  CROSS JOIN risk_windows_with_months
),
risk_windows_joined AS (
  SELECT
    risk_windows.person_key,
    risk_windows.number,
    risk_windows.observation_start,
    risk_windows.observation_end,
    risk_windows.target_start,
    risk_windows.target_end,
    persons_joined.observed_to,
    persons_joined.anchor,
    persons_joined.months
  FROM work.risk_windows
  INNER JOIN persons_joined ON risk_windows.person_key = persons_joined.person_key
),
risk_windows_filtered AS (
  SELECT *
  FROM risk_windows_joined
  WHERE
    anchor = 'index'
    AND observation_end <= COALESCE(
      CAST(GETVARIABLE('as_of') AS DATE),
      CAST(CAST(observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
    )
    AND target_end > COALESCE(
      CAST(GETVARIABLE('as_of') AS DATE),
      CAST(CAST(observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
    )
),
risk_windows_ranked AS (
  SELECT *
  FROM risk_windows_filtered
  QUALIFY
    risk_windows_filtered.observation_end = MAX(risk_windows_filtered.observation_end) OVER (
      PARTITION BY risk_windows_filtered.person_key
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
)
SELECT person_key, number, observation_start, observation_end, target_start, target_end
FROM risk_windows_ranked
