-- settings.subgroup_rules: table, version 1, compiled from models/subgroups/cohorts.py
-- The rules that a person must pass, in order.
--   step [INTEGER] The rule's place in the order.
--   rule [VARCHAR] The rule, in words.

-- A Python step fills this table.
