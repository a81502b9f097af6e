-- work.risk_current_windows: view, version 1, compiled from models/risk/current.py
-- Each person's window on the day.
-- Reads: settings.risk_windows, store.persons, work.risk_entries, work.risk_open_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.

SELECT
  *
FROM work.risk_open_windows AS risk_open_windows
UNION ALL
SELECT
  *
FROM (
  SELECT
    t11.person_key,
    CAST(NULL AS INT) AS number,
    CAST(CAST(COALESCE(
      CAST(GETVARIABLE('as_of') AS DATE),
      CAST(CAST(t11.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
    ) AS TIMESTAMP) + TO_MONTHS(CAST(-(
      t11.months
    ) AS INT)) AS DATE) AS observation_start,
    COALESCE(
      CAST(GETVARIABLE('as_of') AS DATE),
      CAST(CAST(t11.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
    ) AS observation_end,
    CAST(NULL AS DATE) AS target_start,
    CAST(NULL AS DATE) AS target_end
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t6.person_key,
        t6.observed_to,
        t8.anchor,
        t8.months
      FROM (
        SELECT
          persons.person_key,
          persons.observed_to
        FROM store.persons AS persons
      ) AS t6
      CROSS JOIN (
        SELECT DISTINCT
          risk_windows.anchor,
          risk_windows.observation_to - risk_windows.observation_from AS months
        FROM settings.risk_windows AS risk_windows
      ) AS t8
    ) AS t9
    WHERE
      t9.anchor <> 'index'
  ) AS t11
  SEMI JOIN work.risk_entries AS risk_entries
    ON t11.person_key = risk_entries.person_key
) AS t12
