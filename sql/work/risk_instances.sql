-- work.risk_instances: portable table, version 1, compiled from models/risk/instances.py
-- The complete windows, numbered.
-- Reads: work.risk_candidates
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   number [INT] The window's place among the rolling windows, from 1.
--   observation_start [DATE] First day of the observation.
--   observation_end [DATE] The day after the observation. Features use only what is dated before it.
--   target_start [DATE] First day of the target window.
--   target_end [DATE] The day after the target window.
--   since [DATE] Day of the first sign of diabetes, or of the first cohort entry.
--   covered [BOOLEAN] Whether an event on any day of the target window would be recorded, while the person lived.
--   followed [BOOLEAN] Whether a death on any day of the target window would be known.

SELECT
  CAST(ROW_NUMBER() OVER (
    ORDER BY t2.person_key ASC, t2.observation_end ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS instance_key,
  t2.person_key,
  t2.person_id,
  t2.number,
  t2.observation_start,
  t2.observation_end,
  t2.target_start,
  t2.target_end,
  t2.since,
  t2.covered,
  t2.followed
FROM (
  SELECT
    t1.*
    EXCLUDE (passed)
  FROM (
    SELECT
      *
    FROM work.risk_candidates AS risk_candidates
    WHERE
      risk_candidates.passed = 4
  ) AS t1
) AS t2
