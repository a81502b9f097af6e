-- work.effect_index_stays: table, version 1, compiled from models/effects/members.py
-- The index stays of each entry that comes from a cohort, as in cohorts.index_stays.
--   entry_key [INTEGER] The entry's number in this build, unique over all comparisons. Not stable.
--   stay_key [BIGINT] The stay's number in store.stays.

-- A Python step fills this table.
