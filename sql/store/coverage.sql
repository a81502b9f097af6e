-- store.coverage: table, version 1, compiled from models/registry/core.py
-- One row per unbroken period in which a person's events would be recorded. A person's periods never touch.
--   person_key [INTEGER] The person's number in this build, from 0 in the order of person_id. Not stable.
--   observed_from [DATE] First day of the period.
--   observed_to [DATE] Last day of the period; at most the day of death.
--   followed_to [DATE] Last day on which a death would be known: after observed_to only in a person's last period.

-- A Python step fills this table.
