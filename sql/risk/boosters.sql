-- risk.boosters: table, version 1, compiled from models/risk/results.py
-- The trees of each restart, in XGBoost's own format.
--   outcome [VARCHAR] The outcome's name.
--   model [VARCHAR] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   restart [INTEGER] The restart, from 1. Each leaves out a fold of persons, or has its own undersample.
--   booster [BLOB] The model as UBJSON: xgboost.Booster(model_file=bytearray(booster)) reads it.

-- A Python step fills this table.
