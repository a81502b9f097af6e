-- effects.attrition: table, version 1, compiled from models/effects/results.py
-- How many are left in each arm after each rule, applied in turn.
--   effect [VARCHAR] The comparison's name in the study file.
--   arm [VARCHAR] exposed or comparator.
--   step [INTEGER] The rule's place, from 0 for everyone in the registry.
--   rule [VARCHAR] The rule, in words.
--   persons [BIGINT] Persons with an entry that meets this rule and all before it.
--   entries [BIGINT] Entries that meet this rule and all before it; null before there are entries.

-- A Python step fills this table.
