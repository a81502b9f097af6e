-- phenotypes.attrition: portable table, version 1, compiled from models/phenotypes/cohort.py
-- How many persons are left after each rule of the phenotype cohort.
-- Reads: settings.phenotype_periods, work.phenotype_rules
--   step [INT] The rule's place, from 0.
--   rule [TEXT] What a person must have.
--   persons [INT] Persons who meet this rule and those before it.

SELECT
  t12.step,
  t12.rule,
  CAST(COALESCE(SUM(t12.stopped), 0) AS INT) AS persons
FROM (
  SELECT
    t11.step,
    t11.rule,
    t3.stopped
  FROM (
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          0 AS step,
          'In the registry' AS rule
        FROM settings.phenotype_periods AS phenotype_periods
        WHERE
          phenotype_periods.periods IS NOT NULL
      ) AS t4
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          1 AS step,
          'No stay in the washout' AS rule
        FROM settings.phenotype_periods AS phenotype_periods
        WHERE
          phenotype_periods.washout_start IS NOT NULL
      ) AS t7
    ) AS t9
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          2 AS step,
          'A stay in the feature period' AS rule
        FROM settings.phenotype_periods AS phenotype_periods
        WHERE
          phenotype_periods.periods <> 'none'
      ) AS t5
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          3 AS step,
          'A stay in the target period' AS rule
        FROM settings.phenotype_periods AS phenotype_periods
        WHERE
          phenotype_periods.periods <> 'none'
      ) AS t6
    ) AS t8
  ) AS t11
  LEFT OUTER JOIN (
    SELECT
      phenotype_rules.rules_met,
      COUNT(*) AS stopped
    FROM work.phenotype_rules AS phenotype_rules
    GROUP BY
      1
  ) AS t3
    ON t3.rules_met >= t11.step
) AS t12
GROUP BY
  1,
  2
