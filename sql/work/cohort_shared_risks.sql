-- work.cohort_shared_risks: view, version 1, compiled from models/cohorts/variants.py
-- Each variant's risk on the last of the report days that all of its family reach.
-- Reads: cohorts.risks, work.cohort_families
--   cohort [TEXT] The cohort's name in the study file.
--   outcome [TEXT] The outcome's name in the study file.
--   days [INT] Days since follow-up started.
--   incidence [DOUBLE] Probability of the outcome by the end of this day, with death competing (Aalen-Johansen).
--   lower [DOUBLE] Lower 95% limit of incidence.
--   upper [DOUBLE] Upper 95% limit of incidence.

WITH risks_filtered AS (
  SELECT *
  FROM cohorts.risks
  WHERE stratum = 'all'
),
reached AS (
  SELECT
    risks_filtered.cohort,
    risks_filtered.outcome,
    risks_filtered.stratum,
    risks_filtered.days,
    risks_filtered.at_risk,
    risks_filtered.events,
    risks_filtered.deaths,
    risks_filtered.censored,
    risks_filtered.incidence,
    risks_filtered.lower,
    risks_filtered.upper,
    cohort_families.family,
    cohort_families.changes,
    COUNT(*) OVER (
      PARTITION BY cohort_families.family, risks_filtered.outcome, risks_filtered.days
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS reaching
  FROM risks_filtered
  INNER JOIN work.cohort_families ON risks_filtered.cohort = cohort_families.cohort
),
reached_with_most AS (
  SELECT
    cohort,
    outcome,
    days,
    incidence,
    lower,
    upper,
    family,
    reaching,
    MAX(reaching) OVER (
      PARTITION BY family, outcome
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS most
  FROM reached
),
reached_with_last AS (
  SELECT
    cohort,
    outcome,
    days,
    incidence,
    lower,
    upper,
    MAX(days) OVER (
      PARTITION BY family, outcome
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS last
  FROM reached_with_most
  WHERE reaching = most
)
SELECT cohort, outcome, days, incidence, lower, upper
FROM reached_with_last
WHERE days = last
