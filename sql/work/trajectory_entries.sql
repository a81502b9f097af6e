-- work.trajectory_entries: table, version 1, compiled from models/trajectories/pairs.py
-- The persons of the cohort, if one is named.
--   person_key [INTEGER] The person's number in store.persons.
--   index_date [DATE] Day of the person's first entry, or the later day on which the cohort's rules are settled.

-- A Python step fills this table.
