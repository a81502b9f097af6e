-- work.risk_origins: view, version 2, compiled from models/risk/cohort.py
-- Where the rolling windows start: once for each person, or once for each cohort entry.
-- Reads: settings.risk_windows, store.stays, work.risk_entries
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   origin [DATE] The day that the person's windows count from.

WITH risk_windows_distinct AS (
  SELECT DISTINCT anchor, start
  FROM settings.risk_windows
),
risk_entries_joined AS (
  SELECT
    risk_entries.person_key,
    risk_entries.index_date,
    risk_windows_distinct.anchor,
    risk_windows_distinct.start
  FROM work.risk_entries
  CROSS JOIN risk_windows_distinct
),
risk_entries_filtered AS (
  SELECT *
  FROM risk_entries_joined
  WHERE anchor = 'first_stay'
)
SELECT stays.person_key, MIN(stays.end_date) AS origin
FROM store.stays
INNER JOIN risk_entries_filtered ON stays.person_key = risk_entries_filtered.person_key
GROUP BY 1
UNION ALL
SELECT DISTINCT person_key, start AS origin
FROM risk_entries_joined
WHERE anchor = 'calendar'
UNION ALL
SELECT person_key, CAST(CAST(index_date AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) AS origin
FROM risk_entries_joined
WHERE anchor = 'index'
