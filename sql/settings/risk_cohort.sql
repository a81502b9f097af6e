-- settings.risk_cohort: table, version 2, compiled from models/risk/cohort.py
-- One row that names the cohort of the risk models.
--   cohort [VARCHAR] The cohort's name.
--   built_in [BOOLEAN] Whether it is the built-in type 2 diabetes cohort, and not one of cohorts.members.
--   delay_days [INTEGER] Days past the index date that the cohort's rules look. An entry counts only after them.
--   from_discharge [BOOLEAN] Whether the rules ask how the index stay went. An entry then counts only from its end.
--   death_follow_up_days [INTEGER] The source's days after the last stay for which a death is known.
--   deaths_end [DATE] The source's last day on which any death is known.

-- A Python step fills this table.
