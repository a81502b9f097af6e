-- work.export_burden_standardised: view, version 1, compiled from models/burden/exports.py
-- The rows with enough cases.
-- Reads: burden.standardised
--   disease [TEXT] A category, or an entry of `diseases`. For multimorbidity, 2+.
--   measure [TEXT] incidence, prevalence, or multimorbidity (the prevalence of two or more chronic conditions).
--   year [INT] The calendar year.
--   sex [TEXT] F, M, or all.
--   cases [BIGINT] The cases behind it: those of known age.
--   value [DOUBLE] Cases per person-year, or per person, in the standard population.
--   lower [DOUBLE] Its lower 95% limit (Fay and Feuer).
--   upper [DOUBLE] Its upper 95% limit.

SELECT *
FROM burden.standardised
WHERE cases >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
