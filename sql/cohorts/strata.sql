-- cohorts.strata: table, version 1, compiled from models/cohorts/outcomes.py
-- The stratum of each entry, for each of its cohort's strata.
--   cohort [VARCHAR] The cohort's name in the study file.
--   entry_key [INTEGER] The entry's number in cohorts.members.
--   variable [VARCHAR] What the stratum is formed by.
--   stratum [VARCHAR] The variable and its level, such as sex F or age 65-74.

-- A Python step fills this table.
