-- cohorts.index_stays: table, version 1, compiled from models/cohorts/members.py
-- The stays in which each entry event was recorded: one, or all those of a merged episode.
--   entry_key [INTEGER] The entry's number in this build, unique over all cohorts. Not stable.
--   stay_key [BIGINT] The stay's number in store.stays.

-- A Python step fills this table.
