-- work.subgroup_follow_up: view, version 4, compiled from models/subgroups/outcomes.py
-- Where follow-up ends: with the period of coverage that holds the index date, or at the last encounter.
-- Reads: settings.subgroup_follow_up, settings.subgroups, store.coverage, store.persons, store.stays, work.coverage_end, work.subgroup_eligible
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
),
subgroup_eligible_distinct AS (
  SELECT DISTINCT
    subgroup_eligible.person_key,
    subgroups.death_follow_up_days,
    subgroups.deaths_end,
    subgroup_eligible.index_date AS day
  FROM work.subgroup_eligible
  CROSS JOIN settings.subgroups
  WHERE subgroups.death_follow_up_days IS NOT NULL
),
stays_by_then AS (
  SELECT
    subgroup_eligible_distinct.person_key,
    subgroup_eligible_distinct.death_follow_up_days,
    subgroup_eligible_distinct.deaths_end,
    subgroup_eligible_distinct.day,
    MAX(stays.end_date) AS last_stay
  FROM subgroup_eligible_distinct
  LEFT OUTER JOIN store.stays
    ON subgroup_eligible_distinct.person_key = stays.person_key
    AND COALESCE(stays.start_date, stays.end_date) <= subgroup_eligible_distinct.day
  GROUP BY 1, 2, 3, 4
),
deaths_known AS (
  SELECT
    stays_by_then.person_key,
    stays_by_then.day,
    GREATEST(
      CAST(CAST(CASE
        WHEN stays_by_then.last_stay > stays_by_then.day THEN stays_by_then.day
        ELSE stays_by_then.last_stay
      END AS TIMESTAMP) + TO_DAYS(stays_by_then.death_follow_up_days) AS DATE),
      stays_by_then.deaths_end,
      CASE WHEN coverage_end.records_unknown IS NULL THEN coverage.observed_to END,
      CAST(CAST(stays_by_then.day AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
    ) AS known_to
  FROM stays_by_then
  LEFT OUTER JOIN store.coverage
    ON stays_by_then.person_key = coverage.person_key
    AND stays_by_then.day BETWEEN coverage.observed_from AND coverage.observed_to
  CROSS JOIN work.coverage_end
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
    ELSE CASE
      WHEN periods.followed_to IS NOT NULL THEN LEAST(periods.followed_to, deaths_known.known_to, subgroups.last_death)
    END
  END AS followed_to
FROM periods
INNER JOIN store.persons ON periods.person_key = persons.person_key
LEFT OUTER JOIN last_stays ON periods.person_key = last_stays.person_key
LEFT OUTER JOIN deaths_known
  ON periods.person_key = deaths_known.person_key
  AND periods.index_date = deaths_known.day
CROSS JOIN settings.subgroup_follow_up
CROSS JOIN settings.subgroups
