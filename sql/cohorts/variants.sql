-- cohorts.variants: view, version 1, compiled from models/cohorts/variants.py
-- Sensitivity analyses side by side: each cohort that is like another, and that other, with each outcome.
-- Reads: cohorts.attrition, cohorts.follow_up, cohorts.rates, work.cohort_families, work.cohort_shared_risks
--   family [TEXT] The cohort that is written out in full.
--   cohort [TEXT] The cohort's name in the study file.
--   changes [TEXT] How it differs from the family's own cohort; empty for that one.
--   persons [BIGINT] Persons in the cohort.
--   entries [BIGINT] Its entries.
--   outcome [TEXT] The outcome's name in the study file.
--   starts [TEXT] Day 0 of follow-up, in words.
--   followed [BIGINT] Entries followed for the outcome.
--   events [BIGINT] Entries that ended in the outcome.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days.
--   rate [DOUBLE] Events per person-year; null with no time at risk.
--   lower [DOUBLE] Lower 95% limit of rate.
--   upper [DOUBLE] Upper 95% limit of rate.
--   design_effect [DOUBLE] How many times the variance exceeds Poisson's, as persons enter repeatedly; 1 if none does.
--   days [INT] The last of the report days that all of the family reach.
--   risk [DOUBLE] Cumulative incidence by that day.
--   risk_lower [DOUBLE] Lower 95% limit of risk.
--   risk_upper [DOUBLE] Upper 95% limit of risk.
--   withheld [TEXT] Why there are no rates, risks or curves, and what would give them; null if there are.

WITH attrition_by_cohort AS (
  SELECT cohort, MIN(persons) AS persons, MIN(entries) AS entries
  FROM cohorts.attrition
  GROUP BY 1
),
rates_filtered AS (
  SELECT *
  FROM cohorts.rates
  WHERE stratum = 'all'
)
SELECT
  cohort_families.family,
  cohort_families.cohort,
  cohort_families.changes,
  attrition_by_cohort.persons,
  attrition_by_cohort.entries,
  follow_up.outcome,
  follow_up.starts,
  rates_filtered.entries AS followed,
  rates_filtered.events,
  rates_filtered.person_years,
  rates_filtered.rate,
  rates_filtered.lower,
  rates_filtered.upper,
  rates_filtered.design_effect,
  cohort_shared_risks.days,
  cohort_shared_risks.incidence AS risk,
  cohort_shared_risks.lower AS risk_lower,
  cohort_shared_risks.upper AS risk_upper,
  follow_up.withheld
FROM work.cohort_families
INNER JOIN attrition_by_cohort ON cohort_families.cohort = attrition_by_cohort.cohort
LEFT OUTER JOIN cohorts.follow_up ON cohort_families.cohort = follow_up.cohort
LEFT OUTER JOIN rates_filtered
  ON cohort_families.cohort = rates_filtered.cohort
  AND follow_up.outcome = rates_filtered.outcome
LEFT OUTER JOIN work.cohort_shared_risks
  ON cohort_families.cohort = cohort_shared_risks.cohort
  AND follow_up.outcome = cohort_shared_risks.outcome
