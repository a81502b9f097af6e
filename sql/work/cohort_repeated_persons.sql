-- work.cohort_repeated_persons: view, version 1, compiled from models/cohorts/exports.py
-- The persons behind each curve of the cohorts that a person can enter several times.
-- Reads: work.cohort_repeated_exits
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] The entry's sex, region or age group.
--   person_key [INT] The person's number in this build. Not stable.
--   last_day [INT] The day on which the person's last entry ends.
--   first_event [INT] The first day on which one ends in the outcome.

SELECT
  cohort,
  outcome,
  stratum,
  person_key,
  MAX(days) AS last_day,
  MIN(days) FILTER(WHERE status = 'event') AS first_event
FROM work.cohort_repeated_exits
GROUP BY 1, 2, 3, 4
