-- work.effect_stays: portable table, version 1, compiled from models/effects/history.py
-- How many stays each entry has had, if any.
-- Reads: store.stays, work.effect_windows
--   entry_key [INT] The entry's number in this build, unique over all comparisons. Not stable.
--   stays [BIGINT] Stays that ended in its history.

SELECT effect_windows.entry_key, COUNT(*) AS stays
FROM store.stays
INNER JOIN work.effect_windows ON stays.person_key = effect_windows.person_key
WHERE stays.end_date <= effect_windows.known_until
GROUP BY 1
