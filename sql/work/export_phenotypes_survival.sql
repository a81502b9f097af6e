-- work.export_phenotypes_survival: view, version 1, compiled from models/phenotypes/exports.py
-- The curves, with their sets.
-- Reads: phenotypes.matching, phenotypes.survival
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   days [INT] Days since then.
--   at_risk [BIGINT] Persons alive and followed at the start of this day.
--   events [BIGINT] Deaths on this day.
--   censored [BIGINT] Persons whose follow-up ends alive on this day.
--   survival [DOUBLE] Estimated share alive after this day.
--   lower [DOUBLE] Lower 95% limit of survival.
--   upper [DOUBLE] Upper 95% limit of survival.
--   persons_at_risk [BIGINT] The matched sets that those at risk would fill.

WITH survival_with_persons_at_risk AS (
  SELECT
    survival.index_code,
    survival.arm,
    survival.days,
    survival.at_risk,
    survival.events,
    survival.censored,
    survival.survival,
    survival.lower,
    survival.upper,
    matching.per_set,
    CAST(FLOOR((survival.at_risk) / (matching.per_set)) AS BIGINT) AS persons_at_risk
  FROM phenotypes.survival
  INNER JOIN phenotypes.matching ON survival.index_code = matching.index_code AND survival.arm = matching.arm
)
SELECT survival_with_persons_at_risk.* EXCLUDE (per_set)
FROM survival_with_persons_at_risk
