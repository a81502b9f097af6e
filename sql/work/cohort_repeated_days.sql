-- work.cohort_repeated_days: view, version 1, compiled from models/cohorts/exports.py
-- Those persons on each day of a curve or a risk.
-- Reads: cohorts.incidence, cohorts.risks, cohorts.survival, work.cohort_repeated_persons
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   stratum [TEXT] The entry's sex, region or age group.
--   days [INT] Days since follow-up started.
--   persons_at_risk [BIGINT] Persons at risk on the day; null where each has one entry.
--   event_persons [BIGINT] Persons with an event, so far where the row is a day's.

WITH survival_combined AS (
  SELECT survival.cohort, survival.outcome, survival.stratum, survival.days, 0 AS gone, 0 AS had
  FROM cohorts.survival
  SEMI JOIN work.cohort_repeated_persons
    ON survival.cohort = cohort_repeated_persons.cohort
    AND survival.outcome = cohort_repeated_persons.outcome
    AND survival.stratum = cohort_repeated_persons.stratum
  UNION ALL
  SELECT incidence.cohort, incidence.outcome, incidence.stratum, incidence.days, 0 AS gone, 0 AS had
  FROM cohorts.incidence
  SEMI JOIN work.cohort_repeated_persons
    ON incidence.cohort = cohort_repeated_persons.cohort
    AND incidence.outcome = cohort_repeated_persons.outcome
    AND incidence.stratum = cohort_repeated_persons.stratum
  UNION ALL
  SELECT risks.cohort, risks.outcome, risks.stratum, risks.days, 0 AS gone, 0 AS had
  FROM cohorts.risks
  SEMI JOIN work.cohort_repeated_persons
    ON risks.cohort = cohort_repeated_persons.cohort
    AND risks.outcome = cohort_repeated_persons.outcome
    AND risks.stratum = cohort_repeated_persons.stratum
  UNION ALL
  SELECT cohort, outcome, stratum, last_day AS days, 1 AS gone, 0 AS had
  FROM work.cohort_repeated_persons
  UNION ALL
  SELECT cohort, outcome, stratum, first_event AS days, 0 AS gone, 1 AS had
  FROM work.cohort_repeated_persons
  WHERE first_event IS NOT NULL
),
survival_by_days AS (
  SELECT cohort, outcome, stratum, days, SUM(gone) AS gone, SUM(had) AS had
  FROM survival_combined
  GROUP BY 1, 2, 3, 4
)
SELECT
  cohort,
  outcome,
  stratum,
  days,
  SUM(gone) OVER (
    PARTITION BY cohort, outcome, stratum
    ORDER BY days DESC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ) AS persons_at_risk,
  SUM(had) OVER (
    PARTITION BY cohort, outcome, stratum
    ORDER BY days ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ) AS event_persons
FROM survival_by_days
