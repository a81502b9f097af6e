-- settings.risk_cohort: table, version 1, compiled from models/risk/cohort.py
-- One row that names the cohort of the risk models.
--   cohort [VARCHAR] The cohort's name.
--   built_in [BOOLEAN] Whether it is the built-in type 2 diabetes cohort, and not one of cohorts.members.
--   delay_days [INTEGER] Days past the index date that the cohort's rules look. An entry counts only after them.

-- A Python step fills this table.
