-- work.risk_candidates: view, version 2, compiled from models/risk/instances.py
-- The cohort's windows, with how far each gets towards being an instance.
-- Reads: settings.risk_outcomes, settings.risk_windows, work.risk_coverage
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes that has no other use, or of the first cohort entry.
--   death_date [DATE] Day of death.
--   observed_to [DATE] Last day on which the person's events would be recorded; at most the day of death.
--   followed_to [DATE] Last day on which it is known whether the person lives; at most the day of death.
--   covered [BOOLEAN] Whether that period of coverage lasts until the target window, and the data hold all of it.
--   followed [BOOLEAN] The same for deaths, which may be known for longer.
--   passed [TINYINT] How many of the first four rules of risk.attrition the window passes, in their order.

WITH risk_windows_distinct AS (
  SELECT DISTINCT anchor
  FROM settings.risk_windows
),
risk_outcomes_with_predicts_death AS (
  SELECT BOOL_OR(CAST(is_death AS BOOLEAN)) AS predicts_death
  FROM settings.risk_outcomes
)
SELECT
  risk_coverage.person_key,
  risk_coverage.person_id,
  risk_coverage.number,
  risk_coverage.observation_start,
  risk_coverage.observation_end,
  risk_coverage.target_start,
  risk_coverage.target_end,
  risk_coverage.since,
  risk_coverage.death_date,
  risk_coverage.observed_to,
  risk_coverage.followed_to,
  risk_coverage.covered,
  risk_coverage.followed,
  CASE
    WHEN NOT COALESCE(
      (risk_coverage.from_start OR risk_windows_distinct.anchor <> 'calendar')
      AND risk_coverage.to_end,
      FALSE
    ) THEN 1
    WHEN NOT risk_coverage.alive THEN 2
    WHEN risk_coverage.covered
    OR (risk_coverage.followed AND risk_outcomes_with_predicts_death.predicts_death) THEN 4
    ELSE 3
  END AS passed
FROM work.risk_coverage
CROSS JOIN risk_windows_distinct
CROSS JOIN risk_outcomes_with_predicts_death
