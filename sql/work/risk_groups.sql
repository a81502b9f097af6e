-- work.risk_groups: table, version 1, compiled from models/risk/fairness.py
-- The groups that each test instance is in. The attribute with an empty name holds everyone.
--   instance_key [INTEGER] The instance's number in work.risk_instances.
--   attribute [VARCHAR] What the groups are formed by: sex, age, region or a column of persons.
--   group_name [VARCHAR] The group: a value of the attribute.
--   reference [BOOLEAN] Whether the other groups are compared with this one: men for sex, else the largest group.

-- A Python step fills this table.
