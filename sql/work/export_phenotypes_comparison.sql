-- work.export_phenotypes_comparison: view, version 1, compiled from models/phenotypes/exports.py
-- Arms of enough sets. Where a few are not at risk, the whole arm stands for the rest.
-- Reads: phenotypes.comparison, phenotypes.matching
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   measure [TEXT] prevalence (in the feature period), incidence (first ever in the target period), later_incidence (first ever after the first stay of the target period, to the end of follow-up) or mortality (from that stay).
--   outcome [TEXT] An ICD block, or death.
--   title [TEXT] What the outcome means.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The arm's phenotype; null for controls.
--   persons [BIGINT] Persons of the arm before matching.
--   cases [BIGINT] Those of them who have the outcome.
--   share [DOUBLE] Cases over persons.
--   person_years [DOUBLE] Time at risk, for later_incidence and mortality.
--   rate [DOUBLE] Cases per 1,000 person-years.
--   matched [BIGINT] Those of them who are in a matched set.
--   holders [BIGINT] Cases in all arms.

WITH matching_filtered AS (
  SELECT *
  FROM phenotypes.matching
  WHERE CAST(FLOOR((matched) / (per_set)) AS BIGINT) >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
)
SELECT
  comparison.index_code,
  comparison.measure,
  comparison.outcome,
  comparison.title,
  comparison.arm,
  comparison.cluster,
  CASE
    WHEN matching_filtered.matched - comparison.persons < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8) THEN matching_filtered.matched
    ELSE comparison.persons
  END AS persons,
  comparison.cases,
  comparison.share,
  comparison.person_years,
  comparison.rate,
  matching_filtered.matched,
  SUM(comparison.cases) OVER (
    PARTITION BY comparison.index_code, comparison.measure, comparison.outcome
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS holders
FROM phenotypes.comparison
INNER JOIN matching_filtered
  ON comparison.index_code = matching_filtered.index_code
  AND comparison.arm = matching_filtered.arm
