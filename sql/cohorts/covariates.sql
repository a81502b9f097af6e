-- cohorts.covariates: table, version 1, compiled from models/cohorts/members.py
-- Whether each entry meets each of the cohort's named covariate rules.
--   cohort [VARCHAR] The cohort's name in the study file.
--   entry_key [INTEGER] The entry's number in this build, unique over all cohorts. Not stable.
--   person_id [VARCHAR] The person's id, exactly as given.
--   covariate [VARCHAR] The covariate's name in the study file.
--   present [BOOLEAN] Whether the entry meets the rule.

-- A Python step fills this table.
