-- work.effect_attrition: table, version 1, compiled from models/effects/members.py
-- How many are left in each arm after each rule, before any matching on the propensity score.
--   effect [VARCHAR] The comparison's name in the study file.
--   arm [VARCHAR] exposed or comparator.
--   step [INTEGER] The rule's place, from 0 for everyone in the registry.
--   rule [VARCHAR] The rule, in words.
--   persons [BIGINT] Persons with an entry that meets this rule and all before it.
--   entries [BIGINT] Entries that meet this rule and all before it; null before there are entries.

-- A Python step fills this table.
