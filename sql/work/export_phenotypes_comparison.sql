-- work.export_phenotypes_comparison: view, version 1, compiled from models/phenotypes/exports.py
-- The outcomes of each arm, with its sets.
-- Reads: phenotypes.comparison, phenotypes.matching
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   measure [TEXT] prevalence (in the feature period), incidence (first ever in the target period), later_incidence (first ever from the start of the target period to the end of follow-up) or mortality (in the same time).
--   outcome [TEXT] An ICD block, or death.
--   title [TEXT] What the outcome means.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The arm's phenotype; null for controls.
--   persons [BIGINT] Persons of the arm before matching.
--   cases [BIGINT] Those of them who have the outcome.
--   share [DOUBLE] Cases over persons.
--   person_years [DOUBLE] Time at risk, for later_incidence and mortality.
--   rate [DOUBLE] Cases per 1,000 person-years.
--   sets [BIGINT] The matched sets behind the persons.
--   holders [BIGINT] Cases in all arms.

WITH comparison_with_holders AS (
  SELECT
    comparison.index_code,
    comparison.measure,
    comparison.outcome,
    comparison.title,
    comparison.arm,
    comparison.cluster,
    comparison.persons,
    comparison.cases,
    comparison.share,
    comparison.person_years,
    comparison.rate,
    matching.per_set,
    CAST(FLOOR((comparison.persons) / (matching.per_set)) AS BIGINT) AS sets,
    SUM(comparison.cases) OVER (
      PARTITION BY comparison.index_code, comparison.measure, comparison.outcome
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS holders
  FROM phenotypes.comparison
  INNER JOIN phenotypes.matching
    ON comparison.index_code = matching.index_code AND comparison.arm = matching.arm
)
SELECT comparison_with_holders.* EXCLUDE (per_set)
FROM comparison_with_holders
