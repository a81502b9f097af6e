-- work.indices_found: portable table, version 1, compiled from models/indices/scores.py
-- The conditions in each entry's window.
-- Reads: cohorts.index_stays, store.stays, work.indices_known
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.

SELECT DISTINCT
  t6.entry_key,
  t6.index_name,
  t6.condition
FROM (
  SELECT
    indices_known.entry_key,
    indices_known.stay_key,
    indices_known.date,
    indices_known.index_stay,
    indices_known.first_day,
    indices_known.last_sequence,
    indices_known.index_name,
    indices_known.condition,
    stays.sequence,
    index_stays.entry_key AS entry_key_right,
    index_stays.stay_key AS stay_key_right
  FROM work.indices_known AS indices_known
  LEFT OUTER JOIN store.stays AS stays
    ON indices_known.stay_key = stays.stay_key
  LEFT OUTER JOIN cohorts.index_stays AS index_stays
    ON indices_known.entry_key = index_stays.entry_key AND indices_known.stay_key = index_stays.stay_key
) AS t6
WHERE
  CASE
    WHEN t6.entry_key_right IS NOT NULL
    THEN t6.index_stay
    ELSE (
      (
        t6.first_day IS NULL
      ) OR (
        t6.date >= t6.first_day
      )
    )
    AND (
      (
        t6.last_sequence IS NULL
      )
      OR (
        t6.sequence <= t6.last_sequence
      )
    )
  END
