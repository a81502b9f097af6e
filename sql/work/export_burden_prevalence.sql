-- work.export_burden_prevalence: view, version 1, compiled from models/burden/exports.py
-- The rows with enough cases.
-- Reads: burden.prevalence
--   disease [TEXT] A category, or an entry of `diseases`. For multimorbidity, a number of conditions, or 2+.
--   year [INT] The calendar year. Null where dates are shifted.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   cases [BIGINT] Persons among them who have had the diagnosis by then.
--   persons [BIGINT] Persons covered on the year's last day; null where burden.basis gives a reason.
--   share [DOUBLE] cases over persons.
--   lower [DOUBLE] Its lower 95% limit (Wilson).
--   upper [DOUBLE] Its upper 95% limit.

SELECT *
FROM burden.prevalence
WHERE cases >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
