-- work.phenotype_persons: table, version 1, compiled from models/phenotypes/persons.py
-- The persons with a stay in the feature period. Follow-up ends with the period of coverage that it starts in.
-- Reads: settings.comparison, store.coverage, store.persons, work.phenotype_baselines, work.phenotype_hospital_deaths
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   in_cohort [BOOLEAN] Whether the person also has a stay in the target period.
--   fold [INT] The person's fold in the cross-validation, from 0.
--   sex [TEXT] F, M, or null where unknown.
--   region [TEXT] Region of residence.
--   start [DATE] The first day of the target period; by the order of stays, the last day of the feature stays.
--   stays [INT] The person's stays in the feature period.
--   categories [INT] Diagnosis categories that the person has in the feature period.
--   hospital_days [INT] The nights of those stays; null without dates.
--   studied [BOOLEAN] Whether the person counts towards phenotypes and their comparison: alive and covered at the start; or in the cohort, where later_stay is set or nobody can be followed.
--   age [DOUBLE] Age in years, with its fraction, at the start; without dates, at the first stay.
--   year [INT] The calendar year of the start; null unless the calendar is shared.
--   coverage [INT] For how long the person has been covered at the start: 0 if since birth or since the registry began, and otherwise a band from 1, which is narrower for short times.
--   returned_days [INT] Days from the start to the first stay of the target period; null if there is none.
--   observed_days [INT] Days from the start to the last day on which diagnoses count.
--   followed_days [INT] Days from the start to the last day on which a death counts.
--   died [BOOLEAN] Whether the person died on that last day.

WITH registry AS (
  SELECT MIN(observed_from) AS began
  FROM store.coverage
),
covered AS (
  SELECT
    phenotype_baselines.person_key,
    phenotype_baselines.in_cohort,
    phenotype_baselines.fold,
    phenotype_baselines.first_target_stay,
    phenotype_baselines.first_day,
    phenotype_baselines.start,
    phenotype_baselines.stays,
    phenotype_baselines.hospital_days,
    phenotype_baselines.categories,
    coverage.observed_from,
    coverage.observed_to,
    coverage.followed_to
  FROM work.phenotype_baselines
  LEFT OUTER JOIN store.coverage
    ON phenotype_baselines.person_key = coverage.person_key
    AND phenotype_baselines.start BETWEEN coverage.observed_from AND coverage.observed_to
),
phenotype_hospital_deaths_with_in_hospital AS (
  SELECT person_key, TRUE AS in_hospital
  FROM work.phenotype_hospital_deaths
)
SELECT
  covered.person_key,
  covered.in_cohort,
  covered.fold,
  persons.sex,
  persons.region,
  covered.start,
  covered.stays,
  covered.categories,
  covered.hospital_days,
  CASE
    WHEN comparison.timed AND NOT comparison.later_stay THEN covered.observed_to IS NOT NULL
    ELSE covered.in_cohort
  END AS studied,
  COALESCE(
    EXTRACT(year FROM covered.start) * 372 + EXTRACT(month FROM covered.start) * 31 + EXTRACT(day FROM covered.start) - (
      EXTRACT(year FROM persons.birth_date) * 372 + EXTRACT(month FROM persons.birth_date) * 31 + EXTRACT(day FROM persons.birth_date)
    ),
    persons.age * 372 + COALESCE(
      EXTRACT(year FROM covered.start) * 372 + EXTRACT(month FROM covered.start) * 31 + EXTRACT(day FROM covered.start) - (
        EXTRACT(year FROM covered.first_day) * 372 + EXTRACT(month FROM covered.first_day) * 31 + EXTRACT(day FROM covered.first_day)
      ),
      0
    )
  ) / 372 AS age,
  CASE WHEN comparison.shared_calendar THEN EXTRACT(year FROM covered.start) END AS year,
  CAST(CASE
    WHEN covered.observed_from > registry.began
    AND COALESCE(covered.observed_from > persons.birth_date, TRUE) THEN CAST(FLOOR(LOG(2, DATE_DIFF('DAY', covered.observed_from, covered.start) / 365.25 + 1) * 4) AS BIGINT) + 1
    ELSE 0
  END AS INT) AS coverage,
  CAST(DATE_DIFF('DAY', covered.start, covered.first_target_stay) AS INT) AS returned_days,
  CAST(CASE
    WHEN comparison.timed THEN CASE
      WHEN DATE_DIFF('DAY', covered.start, comparison.follow_up_end) - 1 < DATE_DIFF('DAY', covered.start, covered.observed_to) THEN DATE_DIFF('DAY', covered.start, comparison.follow_up_end) - 1
      ELSE DATE_DIFF('DAY', covered.start, covered.observed_to)
    END
  END AS INT) AS observed_days,
  CAST(CASE
    WHEN comparison.timed THEN CASE
      WHEN DATE_DIFF('DAY', covered.start, comparison.follow_up_end) - 1 < DATE_DIFF('DAY', covered.start, covered.followed_to) THEN DATE_DIFF('DAY', covered.start, comparison.follow_up_end) - 1
      ELSE DATE_DIFF('DAY', covered.start, covered.followed_to)
    END
  END AS INT) AS followed_days,
  COALESCE(
    DATE_DIFF('DAY', covered.start, persons.death_date) <= CAST(CASE
      WHEN comparison.timed THEN CASE
        WHEN DATE_DIFF('DAY', covered.start, comparison.follow_up_end) - 1 < DATE_DIFF('DAY', covered.start, covered.followed_to) THEN DATE_DIFF('DAY', covered.start, comparison.follow_up_end) - 1
        ELSE DATE_DIFF('DAY', covered.start, covered.followed_to)
      END
    END AS INT)
    AND (comparison.deaths = 'all' OR phenotype_hospital_deaths_with_in_hospital.in_hospital),
    FALSE
  ) AS died
FROM covered
INNER JOIN store.persons ON covered.person_key = persons.person_key
LEFT OUTER JOIN phenotype_hospital_deaths_with_in_hospital
  ON covered.person_key = phenotype_hospital_deaths_with_in_hospital.person_key
CROSS JOIN settings.comparison
CROSS JOIN registry
