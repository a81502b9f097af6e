-- work.risk_current_windows: view, version 1, compiled from models/risk/current.py
-- Each person's window on the day.
-- Reads: settings.risk_windows, store.persons, work.risk_entries, work.risk_open_windows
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
persons_filtered AS (
  SELECT *
  FROM persons_joined
  WHERE anchor <> 'index'
)
SELECT *
FROM work.risk_open_windows
UNION ALL
SELECT
  persons_filtered.person_key,
  CAST(NULL AS INT) AS number,
  CAST(CAST(COALESCE(
    CAST(GETVARIABLE('as_of') AS DATE),
    CAST(CAST(persons_filtered.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
  ) AS TIMESTAMP) + TO_MONTHS(CAST(-(persons_filtered.months) AS INT)) AS DATE) AS observation_start,
  COALESCE(
    CAST(GETVARIABLE('as_of') AS DATE),
    CAST(CAST(persons_filtered.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
  ) AS observation_end,
  CAST(NULL AS DATE) AS target_start,
  CAST(NULL AS DATE) AS target_end
FROM persons_filtered
SEMI JOIN work.risk_entries ON persons_filtered.person_key = risk_entries.person_key
