-- work.indices_known: view, version 2, compiled from models/indices/scores.py
-- The diagnoses that count in a cohort, of the persons who are in it.
-- Reads: cohorts.members, store.diagnoses, store.source, store.stays, work.indices_numbered
--   cohort [TEXT] The cohort's name in the study file.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   condition_key [INT] A number for the cohort, index and condition.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.
--   position [BIGINT] Its day as a number; else its stay's place; else 0.
--   at_discharge [BOOLEAN] Whether it is dated on its stay's last day.

WITH members_distinct AS (
  SELECT DISTINCT cohort, person_key
  FROM cohorts.members
),
diagnoses_joined AS (
  SELECT
    diagnoses.person_key,
    diagnoses.stay_key,
    diagnoses.code_key,
    diagnoses.date,
    diagnoses.role,
    diagnoses.present_on_admission,
    indices_numbered.cohort,
    indices_numbered.index_name,
    indices_numbered.condition,
    indices_numbered.variant,
    indices_numbered.secondary_only,
    indices_numbered.on_admission,
    indices_numbered.condition_key
  FROM store.diagnoses
  INNER JOIN work.indices_numbered ON diagnoses.code_key = indices_numbered.code_key
  INNER JOIN members_distinct
    ON indices_numbered.cohort = members_distinct.cohort
    AND diagnoses.person_key = members_distinct.person_key
),
diagnoses_filtered AS (
  SELECT *
  FROM diagnoses_joined
  WHERE
    NOT COALESCE(secondary_only AND role = 'primary', FALSE)
    AND COALESCE(on_admission = COALESCE(present_on_admission, TRUE), TRUE)
)
SELECT
  diagnoses_filtered.cohort,
  diagnoses_filtered.person_key,
  diagnoses_filtered.condition_key,
  diagnoses_filtered.stay_key,
  CASE source.calendar
    WHEN 'order' THEN stays.sequence
    WHEN 'none' THEN 0
    ELSE DATE_DIFF('DAY', MAKE_DATE(2000, 1, 1), diagnoses_filtered.date)
  END AS "position",
  diagnoses_filtered.date = stays.end_date AS at_discharge
FROM diagnoses_filtered
LEFT OUTER JOIN store.stays ON diagnoses_filtered.stay_key = stays.stay_key
CROSS JOIN store.source
