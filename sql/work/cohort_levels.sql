-- work.cohort_levels: view, version 1, compiled from models/cohorts/table1.py
-- The counted rows of Table 1.
-- Reads: cohorts.covariates, cohorts.members, indices.conditions, indices.scores, store.persons, store.source
--   cohort [TEXT] The cohort's name in the study file.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   section_order [INT] The section's place in the table.
--   row_order [INT] The characteristic's place in its section.
--   entries [BIGINT] Entries in this category, or with a value of this measure.
--   persons [BIGINT] Persons behind those entries.

SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t8.cohort,
        t8.section,
        t8.characteristic,
        t8.level,
        t8.section_order,
        t8.row_order,
        COUNT(*) AS entries,
        COUNT(DISTINCT t8.person_id) AS persons
      FROM (
        SELECT
          members.cohort,
          members.entry_key,
          members.person_key,
          members.person_id,
          members.entry,
          members.index_date,
          members.stay_key,
          members.index_sequence,
          members.sex,
          members.age,
          'Size' AS section,
          'Entries' AS characteristic,
          CAST(NULL AS TEXT) AS level,
          1 AS section_order,
          1 AS row_order
        FROM cohorts.members AS members
      ) AS t8
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t15
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t16.cohort,
        t16.section,
        t16.characteristic,
        t16.level,
        t16.section_order,
        t16.row_order,
        COUNT(*) AS entries,
        COUNT(DISTINCT t16.person_id) AS persons
      FROM (
        SELECT
          members.cohort,
          members.entry_key,
          members.person_key,
          members.person_id,
          members.entry,
          members.index_date,
          members.stay_key,
          members.index_sequence,
          members.sex,
          members.age,
          'Demographics' AS section,
          'Age group' AS characteristic,
          COALESCE(
            CASE
              WHEN members.age < 18
              THEN '0-17'
              WHEN members.age < 45
              THEN '18-44'
              WHEN members.age < 65
              THEN '45-64'
              WHEN members.age < 75
              THEN '65-74'
              WHEN members.age < 85
              THEN '75-84'
              WHEN members.age IS NOT NULL
              THEN '85+'
              ELSE NULL
            END,
            'unknown'
          ) AS level,
          2 AS section_order,
          2 AS row_order
        FROM cohorts.members AS members
      ) AS t16
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t24
  ) AS t26
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t11.cohort,
        t11.section,
        t11.characteristic,
        t11.level,
        t11.section_order,
        t11.row_order,
        COUNT(*) AS entries,
        COUNT(DISTINCT t11.person_id) AS persons
      FROM (
        SELECT
          members.cohort,
          members.entry_key,
          members.person_key,
          members.person_id,
          members.entry,
          members.index_date,
          members.stay_key,
          members.index_sequence,
          members.sex,
          members.age,
          'Demographics' AS section,
          'Sex' AS characteristic,
          COALESCE(members.sex, 'unknown') AS level,
          2 AS section_order,
          3 AS row_order
        FROM cohorts.members AS members
      ) AS t11
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t20
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t25.cohort,
        t25.section,
        t25.characteristic,
        t25.level,
        t25.section_order,
        t25.row_order,
        COUNT(*) AS entries,
        COUNT(DISTINCT t25.person_id) AS persons
      FROM (
        SELECT
          t19.cohort,
          t19.person_id,
          t19.region,
          'Demographics' AS section,
          'Region' AS characteristic,
          COALESCE(t19.region, 'unknown') AS level,
          2 AS section_order,
          4 AS row_order
        FROM (
          SELECT
            members_2.cohort,
            members_2.person_id,
            persons.region
          FROM cohorts.members AS members_2
          INNER JOIN store.persons AS persons
            ON members_2.person_key = persons.person_key
        ) AS t19
        WHERE
          (
            SELECT
              COUNT(persons_2.region) AS "Count(region)"
            FROM store.persons AS persons_2
          ) > 0
      ) AS t25
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t29
  ) AS t31
) AS t32
UNION ALL
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t22.cohort,
        t22.section,
        t22.characteristic,
        t22.level,
        t22.section_order,
        t22.row_order,
        COUNT(*) AS entries,
        COUNT(DISTINCT t22.person_id) AS persons
      FROM (
        SELECT
          members.cohort,
          members.entry_key,
          members.person_key,
          members.person_id,
          members.entry,
          members.index_date,
          members.stay_key,
          members.index_sequence,
          members.sex,
          members.age,
          'Demographics' AS section,
          'Year of entry' AS characteristic,
          CAST(EXTRACT(year FROM members.index_date) AS TEXT) AS level,
          2 AS section_order,
          5 AS row_order
        FROM cohorts.members AS members
        WHERE
          (
            SELECT
              MAX(source.calendar) AS "Max(calendar)"
            FROM store.source AS source
          ) = 'shared'
      ) AS t22
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t27
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t14.cohort,
        t14.section,
        t14.characteristic,
        t14.level,
        t14.section_order,
        t14.row_order,
        COUNT(*) AS entries,
        COUNT(DISTINCT t14.person_id) AS persons
      FROM (
        SELECT
          scores.cohort,
          scores.entry_key,
          scores.person_id,
          scores.index_date,
          scores.index_name,
          scores.score,
          scores.index_name AS section,
          'Score group' AS characteristic,
          CASE
            WHEN scores.score <= 0
            THEN '0 or less'
            WHEN scores.score <= 2
            THEN '1-2'
            WHEN scores.score <= 4
            THEN '3-4'
            WHEN scores.score > 4
            THEN '5+'
            ELSE 'unknown'
          END AS level,
          4 AS section_order,
          2 AS row_order
        FROM indices.scores AS scores
      ) AS t14
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t23
  ) AS t28
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t9.cohort,
        t9.section,
        t9.characteristic,
        t9.level,
        t9.section_order,
        t9.row_order,
        COUNT(*) AS entries,
        COUNT(DISTINCT t9.person_id) AS persons
      FROM (
        SELECT
          conditions.cohort,
          conditions.entry_key,
          conditions.person_id,
          conditions.index_date,
          conditions.index_name,
          conditions.condition,
          conditions.title,
          conditions.points,
          conditions.index_name AS section,
          'Condition' AS characteristic,
          conditions.title AS level,
          4 AS section_order,
          3 AS row_order
        FROM indices.conditions AS conditions
      ) AS t9
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t17
    UNION ALL
    SELECT
      *
    FROM (
      SELECT
        t10.cohort,
        t10.section,
        t10.characteristic,
        t10.level,
        t10.section_order,
        t10.row_order,
        COUNT(*) FILTER(WHERE
          t10.present) AS entries,
        COUNT(DISTINCT t10.person_id) FILTER(WHERE
          t10.present) AS persons
      FROM (
        SELECT
          covariates.cohort,
          covariates.entry_key,
          covariates.person_id,
          covariates.covariate,
          covariates.present,
          'Covariates' AS section,
          covariates.covariate AS characteristic,
          'yes' AS level,
          3 AS section_order,
          1 AS row_order
        FROM cohorts.covariates AS covariates
      ) AS t10
      GROUP BY
        1,
        2,
        3,
        4,
        5,
        6
    ) AS t18
  ) AS t21
) AS t30
