-- risk.attrition: table, version 1, compiled from models/risk/instances.py
-- How many persons and windows each rule leaves.
-- Reads: settings.risk_cohort, work.risk_candidates, work.risk_instances, work.risk_splits
--   cohort [TEXT] The cohort's name.
--   step [INT] The rule's place, from 1.
--   rule [TEXT] What a window must meet to become an instance.
--   persons [BIGINT] Persons with a window that meets this rule and the earlier ones.
--   instances [BIGINT] Windows that meet this rule and the earlier ones.

SELECT
  risk_cohort.cohort,
  t26.step,
  t26.rule,
  t26.persons,
  t26.instances
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t12.persons,
        t12.instances,
        3 AS step,
        'Alive at the target window''s start' AS rule
      FROM (
        SELECT
          COUNT(DISTINCT t7.person_key) AS persons,
          COUNT(*) AS instances
        FROM (
          SELECT
            *
          FROM work.risk_candidates AS risk_candidates
          WHERE
            risk_candidates.passed >= 3
        ) AS t7
      ) AS t12
    ) AS t16
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t13.persons,
        t13.instances,
        4 AS step,
        'Covered during the target window, or until a death in it' AS rule
      FROM (
        SELECT
          COUNT(DISTINCT t8.person_key) AS persons,
          COUNT(*) AS instances
        FROM (
          SELECT
            *
          FROM work.risk_candidates AS risk_candidates
          WHERE
            risk_candidates.passed >= 4
        ) AS t8
      ) AS t13
    ) AS t17
  ) AS t21
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t20.persons,
        t20.instances,
        5 AS step,
        'On their split''s side of the test date' AS rule
      FROM (
        SELECT
          COUNT(DISTINCT t11.person_key) AS persons,
          COUNT(*) AS instances
        FROM (
          SELECT
            risk_instances.instance_key,
            risk_instances.person_key,
            risk_instances.person_id,
            risk_instances.number,
            risk_instances.observation_start,
            risk_instances.observation_end,
            risk_instances.target_start,
            risk_instances.target_end,
            risk_instances.since,
            risk_instances.covered,
            risk_instances.followed,
            risk_splits.split
          FROM work.risk_instances AS risk_instances
          INNER JOIN work.risk_splits AS risk_splits
            ON risk_instances.instance_key = risk_splits.instance_key
        ) AS t11
      ) AS t20
    ) AS t23
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        *
      FROM (
        SELECT
          t14.persons,
          t14.instances,
          1 AS step,
          'In the cohort at the observation''s end' AS rule
        FROM (
          SELECT
            COUNT(DISTINCT t9.person_key) AS persons,
            COUNT(*) AS instances
          FROM (
            SELECT
              *
            FROM work.risk_candidates AS risk_candidates
            WHERE
              risk_candidates.passed >= 1
          ) AS t9
        ) AS t14
      ) AS t18
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          t15.persons,
          t15.instances,
          2 AS step,
          'Covered during the observation' AS rule
        FROM (
          SELECT
            COUNT(DISTINCT t10.person_key) AS persons,
            COUNT(*) AS instances
          FROM (
            SELECT
              *
            FROM work.risk_candidates AS risk_candidates
            WHERE
              risk_candidates.passed >= 2
          ) AS t10
        ) AS t15
      ) AS t19
    ) AS t22
  ) AS t24
) AS t26
CROSS JOIN settings.risk_cohort AS risk_cohort
