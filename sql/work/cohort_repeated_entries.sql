-- work.cohort_repeated_entries: view, version 1, compiled from models/cohorts/table1.py
-- The entries whose person has another in the cohort.
-- Reads: cohorts.members
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.

WITH members_by_person AS (
  SELECT cohort, person_key, COUNT(*) AS entries
  FROM cohorts.members
  GROUP BY 1, 2
),
members_filtered AS (
  SELECT *
  FROM members_by_person
  WHERE entries > 1
)
SELECT members.entry_key
FROM cohorts.members
SEMI JOIN members_filtered
  ON members.cohort = members_filtered.cohort
  AND members.person_key = members_filtered.person_key
