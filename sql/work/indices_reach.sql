-- work.indices_reach: view, version 1, compiled from models/indices/scores.py
-- For each member of a cohort, the span that holds all of their windows.
-- Reads: work.indices_spans
--   cohort [TEXT] The cohort's name in the study file.
--   person_key [INT] The person's number in this build. Not stable.
--   low [BIGINT] First position that counts.
--   high [BIGINT] Last position that counts.
--   entry_key [INT] The person's only entry; null if there are several.

SELECT
  cohort,
  person_key,
  MIN(low) AS low,
  MAX(high) AS high,
  CASE WHEN COUNT(*) = 1 THEN MIN(entry_key) END AS entry_key
FROM work.indices_spans
GROUP BY 1, 2
