-- work.subgroup_candidates: view, version 4, compiled from models/subgroups/cohorts.py
-- Everyone with an index disease, and the first rule that leaves them out.
-- Reads: settings.subgroups, store.coverage, store.persons, work.subgroup_onsets
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   sex [TEXT] F, M, or null where unknown.
--   window_end [DATE] The day after the diagnosis window, which is also the landmark; null with no dates.
--   age [BIGINT] Age in completed years at the index date.
--   failed_step [TINYINT] The first step of subgroups.attrition that the person fails; null if there is none.

WITH onsets_in_periods AS (
  SELECT
    subgroup_onsets.index_code,
    subgroup_onsets.person_key,
    subgroup_onsets.index_date,
    subgroup_onsets.stay_age,
    coverage.observed_from,
    coverage.observed_to,
    coverage.followed_to
  FROM work.subgroup_onsets
  LEFT OUTER JOIN store.coverage
    ON subgroup_onsets.person_key = coverage.person_key
    AND subgroup_onsets.index_date BETWEEN coverage.observed_from AND coverage.observed_to
)
SELECT
  onsets_in_periods.index_code,
  onsets_in_periods.person_key,
  persons.person_id,
  onsets_in_periods.index_date,
  persons.sex,
  CAST(CAST(onsets_in_periods.index_date AS TIMESTAMP) + TO_MONTHS(subgroups.window_months) AS DATE) AS window_end,
  COALESCE(
    EXTRACT(year FROM onsets_in_periods.index_date) - EXTRACT(year FROM persons.birth_date) - CAST(EXTRACT(month FROM onsets_in_periods.index_date) * 100 + EXTRACT(day FROM onsets_in_periods.index_date) < EXTRACT(month FROM persons.birth_date) * 100 + EXTRACT(day FROM persons.birth_date) AS INT),
    onsets_in_periods.stay_age,
    CASE WHEN NOT subgroups.dated THEN persons.age END
  ) AS age,
  CASE
    WHEN NOT subgroups.dated THEN NULL
    WHEN onsets_in_periods.index_date IS NULL
    OR onsets_in_periods.index_date < subgroups.index_start
    OR onsets_in_periods.index_date >= subgroups.index_end THEN 2
    WHEN NOT (
      COALESCE(
        CASE
          WHEN subgroups.records_begin > onsets_in_periods.observed_from THEN subgroups.records_begin
          ELSE onsets_in_periods.observed_from
        END <= CAST(CAST(onsets_in_periods.index_date AS TIMESTAMP) + TO_MONTHS(-(
          subgroups.washout_months
        )) AS DATE),
        FALSE
      )
      OR COALESCE(
        CASE
          WHEN subgroups.records_begin > onsets_in_periods.observed_from THEN subgroups.records_begin
          ELSE onsets_in_periods.observed_from
        END <= CAST(CAST(persons.birth_date AS TIMESTAMP) + INTERVAL '31' DAY AS DATE),
        FALSE
      )
    ) THEN 3
    WHEN DATE_DIFF(
      'DAY',
      subgroups.last_day,
      CAST(CAST(onsets_in_periods.index_date AS TIMESTAMP) + TO_MONTHS(subgroups.window_months) AS DATE)
    ) > 1 THEN 4
  END AS failed_step
FROM onsets_in_periods
INNER JOIN store.persons ON onsets_in_periods.person_key = persons.person_key
CROSS JOIN settings.subgroups
