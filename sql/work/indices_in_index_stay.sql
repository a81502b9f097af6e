-- work.indices_in_index_stay: view, version 1, compiled from models/indices/scores.py
-- An index stay that counts adds its diagnoses from before the window, and those of a later discharge. One that does not takes its own out.
-- Reads: cohorts.index_stays, work.indices_known, work.indices_spans
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   condition_key [INT] A number for the cohort, index and condition.
--   diagnoses [BIGINT] What the row adds to the number of the condition's diagnoses that count.

SELECT
  indices_spans.entry_key,
  indices_known.condition_key,
  CAST(CASE WHEN indices_spans.index_stay THEN 1 ELSE -1 END AS BIGINT) AS diagnoses
FROM work.indices_spans
INNER JOIN cohorts.index_stays ON indices_spans.entry_key = index_stays.entry_key
INNER JOIN work.indices_known
  ON indices_spans.cohort = indices_known.cohort
  AND index_stays.stay_key = indices_known.stay_key
WHERE
  CASE
    WHEN indices_known."position" <= indices_spans.high THEN indices_spans.index_stay = (
      indices_known."position" < indices_spans.low
    )
    ELSE indices_spans.index_stay AND indices_known.at_discharge
  END
