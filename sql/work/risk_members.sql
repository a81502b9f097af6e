-- work.risk_members: portable table, version 2, compiled from models/risk/cohort.py
-- The windows at whose observation's end the person is in the cohort.
-- Reads: settings.risk_cohort, store.persons, work.risk_diabetes_doubts, work.risk_diabetes_signs, work.risk_entries, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes that has no other use, or of the first cohort entry.

WITH risk_cohort_filtered AS (
  SELECT *
  FROM settings.risk_cohort
  WHERE NOT built_in
),
risk_entries_by_person AS (
  SELECT risk_entries.person_key, MIN(risk_entries.index_date) AS since
  FROM work.risk_entries
  CROSS JOIN risk_cohort_filtered
  GROUP BY 1
),
risk_diabetes_signs_combined AS (
  SELECT risk_diabetes_signs.person_key, risk_diabetes_signs.observation_end, risk_diabetes_signs.since
  FROM work.risk_diabetes_signs
  LEFT OUTER JOIN work.risk_diabetes_doubts
    ON risk_diabetes_signs.person_key = risk_diabetes_doubts.person_key
    AND risk_diabetes_signs.observation_end = risk_diabetes_doubts.observation_end
  INNER JOIN store.persons ON risk_diabetes_signs.person_key = persons.person_key
  WHERE
    risk_diabetes_signs.signs >= 2
    AND risk_diabetes_signs.since IS NOT NULL
    AND risk_diabetes_signs.latest >= CAST(CAST(risk_diabetes_signs.observation_end AS TIMESTAMP) + INTERVAL '-120' MONTH AS DATE)
    AND NOT COALESCE(risk_diabetes_doubts.type1, FALSE)
    AND NOT (
      COALESCE(risk_diabetes_doubts.pcos, FALSE)
      AND risk_diabetes_signs.metformin_only
      AND COALESCE(persons.sex, 'F') = 'F'
    )
  UNION ALL
  SELECT risk_entries_by_person.person_key, risk_windows.observation_end, risk_entries_by_person.since
  FROM risk_entries_by_person
  INNER JOIN work.risk_windows
    ON risk_entries_by_person.person_key = risk_windows.person_key
    AND risk_entries_by_person.since < risk_windows.observation_end
)
SELECT
  risk_windows.person_key,
  risk_windows.number,
  risk_windows.observation_start,
  risk_windows.observation_end,
  risk_windows.target_start,
  risk_windows.target_end,
  risk_diabetes_signs_combined.since
FROM work.risk_windows
INNER JOIN risk_diabetes_signs_combined
  ON risk_windows.person_key = risk_diabetes_signs_combined.person_key
  AND risk_windows.observation_end = risk_diabetes_signs_combined.observation_end
