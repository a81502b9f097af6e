-- work.export_phenotypes_survival: view, version 1, compiled from models/phenotypes/exports.py
-- The curves of comparisons with enough sets.
-- Reads: phenotypes.matching, phenotypes.survival
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   days [INT] Days since the end of that stay.
--   at_risk [BIGINT] Persons alive and followed at the start of this day.
--   events [BIGINT] Deaths on this day.
--   censored [BIGINT] Persons whose follow-up ends alive on this day.
--   survival [DOUBLE] Estimated share alive after this day.
--   lower [DOUBLE] Lower 95% limit of survival.
--   upper [DOUBLE] Upper 95% limit of survival.

WITH matching_filtered AS (
  SELECT *
  FROM phenotypes.matching
  WHERE arm = 'smaller' AND matched >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
)
SELECT
  survival.index_code,
  survival.arm,
  survival.days,
  survival.at_risk,
  survival.events,
  survival.censored,
  survival.survival,
  survival.lower,
  survival.upper
FROM phenotypes.survival
SEMI JOIN matching_filtered ON survival.index_code = matching_filtered.index_code
