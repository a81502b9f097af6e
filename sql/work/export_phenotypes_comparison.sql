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

SELECT
  t6.index_code,
  t6.measure,
  t6.outcome,
  t6.title,
  t6.arm,
  t6.cluster,
  CASE
    WHEN (
      t6.matched - t6.persons
    ) < COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
    THEN t6.matched
    ELSE t6.persons
  END AS persons,
  t6.cases,
  t6.share,
  t6.person_years,
  t6.rate,
  t6.matched,
  SUM(t6.cases) OVER (
    PARTITION BY t6.index_code, t6.measure, t6.outcome
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS holders
FROM (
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
    t5.matched
  FROM phenotypes.comparison AS comparison
  INNER JOIN (
    SELECT
      t3.index_code,
      t3.arm,
      t3.matched
    FROM (
      SELECT
        *
      FROM phenotypes.matching AS matching
      WHERE
        CAST(FLOOR((
          matching.matched
        ) / (
          matching.per_set
        )) AS BIGINT) >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
    ) AS t3
  ) AS t5
    ON comparison.index_code = t5.index_code AND comparison.arm = t5.arm
) AS t6
