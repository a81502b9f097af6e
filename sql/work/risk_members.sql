-- work.risk_members: portable table, version 1, compiled from models/risk/cohort.py
-- The windows at whose observation's end the person is in the cohort.
-- Reads: settings.risk_cohort, store.persons, work.risk_diabetes_doubts, work.risk_diabetes_signs, work.risk_entries, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes, or of the first cohort entry.

SELECT
  risk_windows.person_key,
  risk_windows.number,
  risk_windows.observation_start,
  risk_windows.observation_end,
  risk_windows.target_start,
  risk_windows.target_end,
  t23.since
FROM work.risk_windows AS risk_windows
INNER JOIN (
  SELECT
    *
  FROM (
    SELECT
      t17.person_key,
      t17.observation_end,
      t17.since
    FROM (
      SELECT
        risk_diabetes_signs.person_key,
        risk_diabetes_signs.observation_end,
        risk_diabetes_signs.signs,
        risk_diabetes_signs.since,
        risk_diabetes_signs.latest,
        risk_diabetes_signs.metformin_only,
        risk_diabetes_doubts.type1,
        risk_diabetes_doubts.pcos,
        t13.sex
      FROM work.risk_diabetes_signs AS risk_diabetes_signs
      LEFT OUTER JOIN work.risk_diabetes_doubts AS risk_diabetes_doubts
        ON risk_diabetes_signs.person_key = risk_diabetes_doubts.person_key
        AND risk_diabetes_signs.observation_end = risk_diabetes_doubts.observation_end
      INNER JOIN (
        SELECT
          persons.person_key,
          persons.sex
        FROM store.persons AS persons
      ) AS t13
        ON risk_diabetes_signs.person_key = t13.person_key
    ) AS t17
    WHERE
      t17.signs >= 2
      AND t17.latest >= CAST(CAST(t17.observation_end AS TIMESTAMP) + INTERVAL '-120' MONTH AS DATE)
      AND NOT (
        COALESCE(t17.type1, FALSE)
      )
      AND NOT (
        COALESCE(t17.pcos, FALSE)
        AND t17.metformin_only
        AND (
          COALESCE(t17.sex, 'F') = 'F'
        )
      )
  ) AS t20
  UNION ALL
  SELECT
    *
  FROM (
    SELECT
      t19.person_key,
      t12.observation_end,
      t19.since
    FROM (
      SELECT
        t16.person_key,
        MIN(t16.index_date) AS since
      FROM (
        SELECT
          risk_entries.person_key,
          risk_entries.index_date,
          t15.cohort,
          t15.built_in,
          t15.delay_days
        FROM work.risk_entries AS risk_entries
        CROSS JOIN (
          SELECT
            *
          FROM settings.risk_cohort AS risk_cohort
          WHERE
            NOT (
              risk_cohort.built_in
            )
        ) AS t15
      ) AS t16
      GROUP BY
        1
    ) AS t19
    INNER JOIN (
      SELECT
        risk_windows_2.person_key,
        risk_windows_2.observation_end
      FROM work.risk_windows AS risk_windows_2
    ) AS t12
      ON t19.person_key = t12.person_key
      AND t19.since < t12.observation_end
  ) AS t21
) AS t23
  ON risk_windows.person_key = t23.person_key
  AND risk_windows.observation_end = t23.observation_end
