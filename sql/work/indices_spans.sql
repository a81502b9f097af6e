-- work.indices_spans: view, version 1, compiled from models/indices/scores.py
-- Each window, in the positions of work.indices_placed.
-- Reads: work.indices_windows
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   person_key [INT] The person's number in this build. Not stable.
--   index_stay [BOOLEAN] Whether the index stay and the index day count.
--   low [BIGINT] First position that counts.
--   high [BIGINT] Last position that counts.

SELECT
  cohort,
  entry_key,
  person_key,
  index_stay,
  COALESCE(DATE_DIFF('DAY', MAKE_DATE(2000, 1, 1), first_day), -10000000) AS low,
  COALESCE(DATE_DIFF('DAY', MAKE_DATE(2000, 1, 1), last_day), last_sequence, 0) AS high
FROM work.indices_windows
