-- work.cohort_listed: table, version 1, compiled from models/cohorts/members.py
-- The persons and dates of the tables that cohorts are entered from.
--   cohort [VARCHAR] The cohort's name in the study file.
--   person_key [INTEGER] The person's number in this build. Not stable.
--   index_date [DATE] The day that the table gives.

-- A Python step fills this table.
