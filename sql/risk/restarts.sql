-- risk.restarts: table, version 1, compiled from models/risk/results.py
-- The test AUC of each restart on its own. The paper reports their mean.
--   outcome [VARCHAR] The outcome's name.
--   model [VARCHAR] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   restart [INTEGER] The restart, from 1.
--   auc [DOUBLE] Area under the ROC curve on the test instances.

-- A Python step fills this table.
