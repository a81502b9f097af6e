-- work.risk_outcome_events: table, version 1, compiled from models/risk/instances.py
-- The days on which each outcome is recorded, for everyone who ever enters the cohort.
--   outcome [VARCHAR] The outcome's name.
--   person_key [INTEGER] The person's number in this build.
--   date [DATE] Day of the event.

-- A Python step fills this table.
