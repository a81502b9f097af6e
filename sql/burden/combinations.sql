-- burden.combinations: table, version 1, compiled from models/burden/measures.py
-- The commonest twos and threes of chronic conditions, on the last New Year's Eve of the data.
--   year [INTEGER] The calendar year.
--   combination [VARCHAR] The conditions, joined by ' + '.
--   conditions [INTEGER] How many: 2 or 3.
--   cases [BIGINT] Persons who have them all, and perhaps others.
--   persons [BIGINT] Persons covered on the year's last day; null where burden.basis gives a reason.
--   share [DOUBLE] cases over persons.

-- A Python step fills this table.
