-- work.comparison_persons: table, version 2, compiled from models/phenotypes/comparison_groups.py
-- What the persons of the cohort are matched and described by, and how long they are followed.
-- Reads: phenotypes.cohort, phenotypes.items, settings.comparison, store.persons, store.stays, work.phenotype_holdings
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   sex [TEXT] F, M, or null where unknown.
--   region [TEXT] Region of residence.
--   age [DOUBLE] Age in years, with its fraction, when the target period starts; without dates, at the first stay.
--   categories [INT] Diagnosis categories that the person has in the feature period.
--   hospital_days [INT] Nights of the person's stays in the feature period; null without dates.
--   observed_days [INT] Days from the first stay of the target period to the last day on which diagnoses count.
--   followed_days [INT] Days from the first stay of the target period to the last day on which a death counts.
--   died [BOOLEAN] Whether the person died on that last day.

WITH first_stays AS (
  SELECT person_key, COALESCE(start_date, end_date) AS day
  FROM store.stays
  WHERE sequence = 1
),
nights AS (
  SELECT
    stays.person_key,
    CAST(SUM(DATE_DIFF('DAY', stays.start_date, stays.end_date)) AS INT) AS hospital_days
  FROM store.stays
  INNER JOIN phenotypes.cohort
    ON stays.person_key = cohort.person_key
    AND stays.end_date >= cohort.feature_start
    AND stays.end_date < cohort.target_start
  GROUP BY 1
),
phenotype_holdings_filtered AS (
  SELECT *
  FROM work.phenotype_holdings
  WHERE in_features
),
diagnosed AS (
  SELECT phenotype_holdings_filtered.person_key, COUNT(DISTINCT items.category) AS categories
  FROM phenotype_holdings_filtered
  INNER JOIN phenotypes.items ON phenotype_holdings_filtered.item_key = items.item_key
  GROUP BY 1
)
SELECT
  cohort.person_key,
  persons.sex,
  persons.region,
  COALESCE(
    EXTRACT(year FROM cohort.target_start) * 372 + EXTRACT(month FROM cohort.target_start) * 31 + EXTRACT(day FROM cohort.target_start) - (
      EXTRACT(year FROM persons.birth_date) * 372 + EXTRACT(month FROM persons.birth_date) * 31 + EXTRACT(day FROM persons.birth_date)
    ),
    persons.age * 372 + COALESCE(
      EXTRACT(year FROM cohort.target_start) * 372 + EXTRACT(month FROM cohort.target_start) * 31 + EXTRACT(day FROM cohort.target_start) - (
        EXTRACT(year FROM first_stays.day) * 372 + EXTRACT(month FROM first_stays.day) * 31 + EXTRACT(day FROM first_stays.day)
      ),
      0
    )
  ) / 372 AS age,
  CAST(COALESCE(diagnosed.categories, 0) AS INT) AS categories,
  nights.hospital_days,
  CAST(CASE
    WHEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1 < DATE_DIFF('DAY', cohort.first_target_stay, persons.observed_to) THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
    ELSE DATE_DIFF('DAY', cohort.first_target_stay, persons.observed_to)
  END AS INT) AS observed_days,
  CAST(CASE
    WHEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1 < DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to) THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
    ELSE DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to)
  END AS INT) AS followed_days,
  COALESCE(
    DATE_DIFF('DAY', cohort.first_target_stay, persons.death_date) <= CAST(CASE
      WHEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1 < DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to) THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
      ELSE DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to)
    END AS INT),
    FALSE
  ) AS died
FROM phenotypes.cohort
INNER JOIN store.persons ON cohort.person_key = persons.person_key
LEFT OUTER JOIN first_stays ON cohort.person_key = first_stays.person_key
CROSS JOIN settings.comparison
LEFT OUTER JOIN nights ON cohort.person_key = nights.person_key
LEFT OUTER JOIN diagnosed ON cohort.person_key = diagnosed.person_key
