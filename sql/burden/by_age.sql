-- burden.by_age: view, version 1, compiled from models/burden/measures.py
-- First diagnoses over the time at risk, by sex and age, over all years.
-- Reads: work.burden_all_years, work.burden_limits
--   disease [TEXT] A category, or an entry of `diseases`. For multimorbidity, a number of conditions, or 2+.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   cases [BIGINT] Persons with a first diagnosis while at risk.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days; null where burden.basis gives a reason.
--   rate [DOUBLE] Cases per person-year.
--   lower [DOUBLE] Its lower 95% limit (exact Poisson).
--   upper [DOUBLE] Its upper 95% limit.

SELECT
  burden_all_years.disease,
  burden_all_years.sex,
  burden_all_years.age_band,
  burden_all_years.numerator AS cases,
  NULLIF(burden_all_years.denominator, 0) / 365.25 AS person_years,
  burden_all_years.numerator / (NULLIF(burden_all_years.denominator, 0) / 365.25) AS rate,
  burden_limits.fewest / (NULLIF(burden_all_years.denominator, 0) / 365.25) AS lower,
  burden_limits.most / (NULLIF(burden_all_years.denominator, 0) / 365.25) AS upper
FROM work.burden_all_years
INNER JOIN work.burden_limits ON burden_all_years.numerator = burden_limits.numerator
