-- work.indices_windows: view, version 2, compiled from models/indices/scores.py
-- The window of each cohort entry.
-- Reads: cohorts.members, settings.index_windows, store.source
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   person_key [INT] The person's number in this build. Not stable.
--   index_stay [BOOLEAN] Whether the index stay and the index day count.
--   first_day [DATE] First day that counts; null for no limit.
--   last_day [DATE] Last day that counts; null where the calendar has no dates.
--   last_sequence [INT] Last stay that counts where the calendar is order; otherwise null.

SELECT
  members.cohort,
  members.entry_key,
  members.person_key,
  index_windows.index_stay,
  COALESCE(
    CAST(CAST(members.index_date AS TIMESTAMP) + TO_MONTHS(-(index_windows.lookback_months)) AS DATE),
    CAST(CAST(members.index_date AS TIMESTAMP) + TO_DAYS(-(index_windows.lookback_days)) AS DATE)
  ) AS first_day,
  CASE
    WHEN index_windows.index_stay THEN members.index_date
    ELSE CAST(CAST(members.index_date AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
  END AS last_day,
  CASE WHEN source.calendar = 'order' THEN members.index_sequence ELSE CAST(NULL AS INT) END AS last_sequence
FROM cohorts.members
INNER JOIN settings.index_windows ON members.cohort = index_windows.cohort
CROSS JOIN store.source
