-- work.export_burden_incidence: view, version 1, compiled from models/burden/exports.py
-- The rows with enough cases.
-- Reads: burden.incidence
--   disease [TEXT] A category, or an entry of `diseases`. For multimorbidity, a number of conditions, or 2+.
--   year [INT] The calendar year. Null where dates are shifted.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   cases [BIGINT] Persons with a first diagnosis while at risk.
--   person_years [DOUBLE] Time at risk, in years of 365.25 days; null where burden.basis gives a reason.
--   rate [DOUBLE] Cases per person-year.
--   lower [DOUBLE] Its lower 95% limit (exact Poisson).
--   upper [DOUBLE] Its upper 95% limit.

SELECT *
FROM burden.incidence
WHERE cases >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
