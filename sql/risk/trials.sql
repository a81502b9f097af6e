-- risk.trials: table, version 1, compiled from models/risk/results.py
-- Each set of XGBoost's settings that the search tried.
--   outcome [VARCHAR] The outcome's name.
--   model [VARCHAR] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   trial [INTEGER] The trial, from 1.
--   parameters [JSON] The settings tried, and the number of trees at which boosting stopped.
--   auc [DOUBLE] AUC on the instances that the search held out.
--   selected [BOOLEAN] Whether the model uses these settings.

-- A Python step fills this table.
