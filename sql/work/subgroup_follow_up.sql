-- work.subgroup_follow_up: view, version 1, compiled from models/subgroups/outcomes.py
-- Where follow-up ends: with the period of coverage that holds the index date, or at the last encounter.
-- Reads: settings.subgroup_follow_up, store.coverage, store.persons, store.stays, work.subgroup_eligible
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   window_end [DATE] The day after the diagnosis window, which is also the landmark; null with no dates.
--   sex [TEXT] F, M, or null where unknown.
--   age [BIGINT] Age in completed years at the index date.
--   death_date [DATE] Day of death.
--   followed_to [DATE] Last day on which it is known whether the person lives.

WITH last_stays AS (
  SELECT person_key, MAX(end_date) AS last_stay
  FROM store.stays
  GROUP BY 1
),
periods AS (
  SELECT
    subgroup_eligible.index_code,
    subgroup_eligible.person_key,
    subgroup_eligible.person_id,
    subgroup_eligible.index_date,
    subgroup_eligible.window_end,
    subgroup_eligible.sex,
    subgroup_eligible.age,
    coverage.observed_from,
    coverage.observed_to,
    coverage.followed_to
  FROM work.subgroup_eligible
  LEFT OUTER JOIN store.coverage
    ON subgroup_eligible.person_key = coverage.person_key
    AND subgroup_eligible.index_date BETWEEN coverage.observed_from AND coverage.observed_to
)
SELECT
  periods.index_code,
  periods.person_key,
  periods.person_id,
  periods.index_date,
  periods.window_end,
  periods.sex,
  periods.age,
  persons.death_date,
  CASE
    WHEN subgroup_follow_up.follow_to = 'last_encounter' THEN COALESCE(persons.death_date, GREATEST(last_stays.last_stay, periods.index_date))
    ELSE periods.followed_to
  END AS followed_to
FROM periods
INNER JOIN store.persons ON periods.person_key = persons.person_key
LEFT OUTER JOIN last_stays ON periods.person_key = last_stays.person_key
CROSS JOIN settings.subgroup_follow_up
