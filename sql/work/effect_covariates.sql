-- work.effect_covariates: table, version 1, compiled from models/effects/history.py
-- The exposed cohort's covariates and comorbidity scores, in both arms.
--   entry_key [INTEGER] The entry's number in this build, unique over all comparisons. Not stable.
--   variable [VARCHAR] The name of the covariate or index.
--   is_index [BOOLEAN] Whether it is an index.
--   value [DOUBLE] 1 or 0 for a covariate, and the score of an index.

-- A Python step fills this table.
