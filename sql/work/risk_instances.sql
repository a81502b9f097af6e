-- work.risk_instances: portable table, version 2, compiled from models/risk/instances.py
-- The windows that pass, numbered.
-- Reads: work.risk_candidates
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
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

WITH risk_candidates_filtered AS (
  SELECT *
  FROM work.risk_candidates
  WHERE passed = 4
),
risk_candidates_rows AS (
  SELECT risk_candidates_filtered.* EXCLUDE (passed)
  FROM risk_candidates_filtered
)
SELECT
  CAST(ROW_NUMBER() OVER (
    ORDER BY person_key ASC, observation_end ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS instance_key,
  person_key,
  person_id,
  number,
  observation_start,
  observation_end,
  target_start,
  target_end,
  since,
  death_date,
  observed_to,
  followed_to,
  covered,
  followed
FROM risk_candidates_rows
