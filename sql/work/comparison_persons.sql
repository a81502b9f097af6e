-- work.comparison_persons: table, version 1, compiled from models/phenotypes/comparison_groups.py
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

SELECT
  cohort.person_key,
  persons.sex,
  persons.region,
  COALESCE(
    (
      (
        EXTRACT(year FROM cohort.target_start) * 372
      ) + (
        EXTRACT(month FROM cohort.target_start) * 31
      ) + EXTRACT(day FROM cohort.target_start)
    ) - (
      (
        EXTRACT(year FROM persons.birth_date) * 372
      ) + (
        EXTRACT(month FROM persons.birth_date) * 31
      ) + EXTRACT(day FROM persons.birth_date)
    ),
    (
      persons.age * 372
    ) + COALESCE(
      (
        (
          EXTRACT(year FROM cohort.target_start) * 372
        ) + (
          EXTRACT(month FROM cohort.target_start) * 31
        ) + EXTRACT(day FROM cohort.target_start)
      ) - (
        (
          EXTRACT(year FROM t15.day) * 372
        ) + (
          EXTRACT(month FROM t15.day) * 31
        ) + EXTRACT(day FROM t15.day)
      ),
      0
    )
  ) / 372 AS age,
  CAST(COALESCE(t21.categories, 0) AS INT) AS categories,
  t20.hospital_days,
  CAST(CASE
    WHEN (
      DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
    ) < DATE_DIFF('DAY', cohort.first_target_stay, persons.observed_to)
    THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
    ELSE DATE_DIFF('DAY', cohort.first_target_stay, persons.observed_to)
  END AS INT) AS observed_days,
  CAST(CASE
    WHEN (
      DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
    ) < DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to)
    THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
    ELSE DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to)
  END AS INT) AS followed_days,
  COALESCE(
    DATE_DIFF('DAY', cohort.first_target_stay, persons.death_date) <= CAST(CASE
      WHEN (
        DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
      ) < DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to)
      THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison.follow_up_end) - 1
      ELSE DATE_DIFF('DAY', cohort.first_target_stay, persons.followed_to)
    END AS INT),
    FALSE
  ) AS died
FROM phenotypes.cohort AS cohort
INNER JOIN store.persons AS persons
  ON cohort.person_key = persons.person_key
LEFT OUTER JOIN (
  SELECT
    stays.person_key,
    COALESCE(stays.start_date, stays.end_date) AS day
  FROM store.stays AS stays
  WHERE
    stays.sequence = 1
) AS t15
  ON cohort.person_key = t15.person_key
CROSS JOIN settings.comparison AS comparison
LEFT OUTER JOIN (
  SELECT
    t16.person_key,
    CAST(SUM(DATE_DIFF('DAY', t16.start_date, t16.end_date)) AS INT) AS hospital_days
  FROM (
    SELECT
      stays_2.stay_key,
      stays_2.person_key,
      stays_2.stay_id,
      stays_2.start_date,
      stays_2.end_date,
      stays_2.sequence,
      stays_2.kind,
      stays_2.age,
      stays_2.died,
      cohort_2.person_key AS person_key_right,
      cohort_2.person_id,
      cohort_2.feature_start,
      cohort_2.target_start,
      cohort_2.target_end,
      cohort_2.first_target_stay,
      cohort_2.fold
    FROM store.stays AS stays_2
    INNER JOIN phenotypes.cohort AS cohort_2
      ON stays_2.person_key = cohort_2.person_key
      AND stays_2.end_date >= cohort_2.feature_start
      AND stays_2.end_date < cohort_2.target_start
  ) AS t16
  GROUP BY
    1
) AS t20
  ON cohort.person_key = t20.person_key
LEFT OUTER JOIN (
  SELECT
    t17.person_key,
    COUNT(DISTINCT t17.category) AS categories
  FROM (
    SELECT
      t14.person_key,
      t14.item_key,
      t14.in_features,
      t14.first_date,
      items.item,
      items.category,
      items.feature_persons,
      items.persons
    FROM (
      SELECT
        *
      FROM work.phenotype_holdings AS phenotype_holdings
      WHERE
        phenotype_holdings.in_features
    ) AS t14
    INNER JOIN phenotypes.items AS items
      ON t14.item_key = items.item_key
  ) AS t17
  GROUP BY
    1
) AS t21
  ON cohort.person_key = t21.person_key
