-- work.indices_found: portable table, version 1, compiled from models/indices/scores.py
-- The conditions in each entry's window.
-- Reads: cohorts.index_stays, store.stays, work.indices_known
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.

SELECT DISTINCT indices_known.entry_key, indices_known.index_name, indices_known.condition
FROM work.indices_known
LEFT OUTER JOIN store.stays ON indices_known.stay_key = stays.stay_key
LEFT OUTER JOIN cohorts.index_stays
  ON indices_known.entry_key = index_stays.entry_key
  AND indices_known.stay_key = index_stays.stay_key
WHERE
  CASE
    WHEN index_stays.entry_key IS NOT NULL THEN indices_known.index_stay
    ELSE (indices_known.first_day IS NULL OR indices_known.date >= indices_known.first_day)
    AND (indices_known.last_sequence IS NULL OR stays.sequence <= indices_known.last_sequence)
  END
