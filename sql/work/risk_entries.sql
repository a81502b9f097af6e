-- work.risk_entries: portable table, version 3, compiled from models/risk/cohort.py
-- The entries into the cohort of the risk models.
-- Reads: cohorts.members, settings.risk_cohort, store.stays, work.risk_diabetes_events
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   index_date [DATE] Day on which the entry is settled; for the built-in cohort, when its signs first suffice.

WITH risk_diabetes_events_with_place AS (
  SELECT
    person_key,
    date,
    other_use,
    ROW_NUMBER() OVER (
      PARTITION BY person_key
      ORDER BY date ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS place
  FROM work.risk_diabetes_events
  WHERE void_after IS NULL OR void_after > date
),
risk_diabetes_events_by_person AS (
  SELECT
    person_key,
    MIN(date) FILTER(WHERE place = 1) AS second,
    MIN(date) FILTER(WHERE NOT other_use) AS specific
  FROM risk_diabetes_events_with_place
  GROUP BY 1
),
risk_cohort_filtered AS (
  SELECT *
  FROM settings.risk_cohort
  WHERE NOT built_in
),
members_with_index_date AS (
  SELECT
    members.person_key,
    GREATEST(
      CAST(CAST(members.index_date AS TIMESTAMP) + TO_DAYS(risk_cohort_filtered.delay_days) AS DATE),
      CASE WHEN risk_cohort_filtered.from_discharge THEN stays.end_date END
    ) AS index_date
  FROM cohorts.members
  INNER JOIN risk_cohort_filtered ON members.cohort = risk_cohort_filtered.cohort
  LEFT OUTER JOIN store.stays ON members.stay_key = stays.stay_key
)
SELECT person_key, GREATEST(second, specific) AS index_date
FROM risk_diabetes_events_by_person
WHERE person_key IS NOT NULL AND second IS NOT NULL AND specific IS NOT NULL
UNION ALL
SELECT DISTINCT *
FROM members_with_index_date
