-- burden.incidence: view, version 1, compiled from models/burden/measures.py
-- First diagnoses over the time at risk, by year, sex and age.
-- Reads: work.burden_limits, work.burden_measures
--   disease [TEXT] A category, or an entry of `diseases`. For multimorbidity, a number of conditions, or 2+.
--   year [INT] The calendar year. Null where dates are shifted.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   cases [BIGINT] Persons with a first diagnosis while at risk.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days; null where burden.basis gives a reason.
--   rate [DOUBLE] Cases per person-year.
--   lower [DOUBLE] Its lower 95% limit (exact Poisson).
--   upper [DOUBLE] Its upper 95% limit.

WITH burden_measures_filtered AS (
  SELECT *
  FROM work.burden_measures
  WHERE measure = 'incidence' AND year IS NOT NULL
)
SELECT
  burden_measures_filtered.disease,
  burden_measures_filtered.year,
  burden_measures_filtered.sex,
  burden_measures_filtered.age_band,
  burden_measures_filtered.numerator AS cases,
  NULLIF(burden_measures_filtered.denominator, 0) / 365.25 AS person_years,
  burden_measures_filtered.numerator / (NULLIF(burden_measures_filtered.denominator, 0) / 365.25) AS rate,
  burden_limits.fewest / (NULLIF(burden_measures_filtered.denominator, 0) / 365.25) AS lower,
  burden_limits.most / (NULLIF(burden_measures_filtered.denominator, 0) / 365.25) AS upper
FROM burden_measures_filtered
INNER JOIN work.burden_limits ON burden_measures_filtered.numerator = burden_limits.numerator
