-- work.risk_open_windows: view, version 1, compiled from models/risk/current.py
-- A model of the days after an entry knows no others, so it scores the latest window that is still open.
-- Reads: settings.risk_windows, store.persons, work.risk_windows
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.

SELECT
  t12.person_key,
  t12.number,
  t12.observation_start,
  t12.observation_end,
  t12.target_start,
  t12.target_end
FROM (
  SELECT
    *
  FROM (
    SELECT
      *
    FROM (
      SELECT
        risk_windows.person_key,
        risk_windows.number,
        risk_windows.observation_start,
        risk_windows.observation_end,
        risk_windows.target_start,
        risk_windows.target_end,
        t9.observed_to,
        t9.anchor,
        t9.months
      FROM work.risk_windows AS risk_windows
      INNER JOIN (
        SELECT
          t5.person_key,
          t5.observed_to,
          t7.anchor,
          t7.months
        FROM (
          SELECT
            persons.person_key,
            persons.observed_to
          FROM store.persons AS persons
        ) AS t5
        CROSS JOIN (
          SELECT DISTINCT
            risk_windows_2.anchor,
            risk_windows_2.observation_to - risk_windows_2.observation_from AS months
          FROM settings.risk_windows AS risk_windows_2
        ) AS t7
      ) AS t9
        ON risk_windows.person_key = t9.person_key
    ) AS t10
    WHERE
      t10.anchor = 'index'
      AND (
        (
          CAST(GETVARIABLE('as_of') AS DATE) IS NULL
        )
        OR (
          (
            t10.observation_end <= CAST(GETVARIABLE('as_of') AS DATE)
          )
          AND (
            t10.target_end > CAST(GETVARIABLE('as_of') AS DATE)
          )
        )
      )
      AND t10.observation_end <= CAST(CAST(t10.observed_to AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)
  ) AS t11
  QUALIFY
    t11.observation_end = MAX(t11.observation_end) OVER (
      PARTITION BY t11.person_key
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
) AS t12
