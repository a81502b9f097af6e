-- work.indices_known: view, version 4, compiled from models/indices/scores.py
-- The diagnoses that count in a cohort, of the persons who are in it.
-- Reads: cohorts.members, store.diagnoses, store.source, store.stays, work.indices_numbered
--   cohort [TEXT] The cohort's name in the study file.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   condition_key [INT] A number for the cohort, index and condition.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.
--   position [BIGINT] Its day as a number; else its stay's place; else 0.

WITH members_distinct AS (
  SELECT DISTINCT cohort, person_key
  FROM cohorts.members
)
SELECT
  indices_numbered.cohort,
  diagnoses.person_key,
  indices_numbered.condition_key,
  diagnoses.stay_key,
  CASE source.calendar
    WHEN 'order' THEN stays.sequence
    WHEN 'none' THEN 0
    ELSE DATE_DIFF('DAY', MAKE_DATE(2000, 1, 1), diagnoses.date)
  END AS "position"
FROM store.diagnoses
INNER JOIN work.indices_numbered ON diagnoses.code_key = indices_numbered.code_key
INNER JOIN members_distinct
  ON indices_numbered.cohort = members_distinct.cohort
  AND diagnoses.person_key = members_distinct.person_key
LEFT OUTER JOIN store.stays ON diagnoses.stay_key = stays.stay_key
CROSS JOIN store.source
