-- cohorts.attrition: table, version 1, compiled from models/cohorts/members.py
-- How many are left after each of a cohort's criteria, applied in turn.
--   cohort [VARCHAR] The cohort's name in the study file.
--   step [INTEGER] The criterion's place, from 0 for everyone in the registry.
--   rule [VARCHAR] The criterion, in words.
--   persons [BIGINT] Persons with an entry that meets this criterion and all before it.
--   entries [BIGINT] Entries that meet this criterion and all before it; null at step 0.

-- A Python step fills this table.
