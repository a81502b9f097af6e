-- work.effect_windows: portable table, version 1, compiled from models/effects/history.py
-- Where each entry's history ends.
-- Reads: store.stays, work.effect_entries
--   entry_key [INT] The entry's number in this build, unique over all comparisons. Not stable.
--   person_key [INT] The person's number in this build. Not stable.
--   index_date [DATE] Day of entry. A comparator from the population has that of the set's exposed entry.
--   index_stay [BIGINT] The index stay's number in store.stays.
--   known_until [DATE] The index date, or the last day of the index stay. Nothing after it is history.

SELECT
  effect_entries.entry_key,
  effect_entries.person_key,
  effect_entries.index_date,
  effect_entries.stay_key AS index_stay,
  GREATEST(effect_entries.index_date, COALESCE(stays.end_date, effect_entries.index_date)) AS known_until
FROM work.effect_entries
LEFT OUTER JOIN store.stays ON effect_entries.stay_key = stays.stay_key
