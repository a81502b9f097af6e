-- work.export_risk_importance: view, version 1, compiled from models/risk/exports.py
-- The importance of the features of enough persons.
-- Reads: risk.importance, work.export_risk_feature_list
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   feature [TEXT] The feature's name.
--   family [TEXT] demographics, conditions, drugs, contacts, columns or labs.
--   rank [INT] The feature's place in the model, from 1 for the most important.
--   mean_abs_shap [DOUBLE] Mean absolute SHAP value, averaged over the restarts.
--   lowest [DOUBLE] The least of the restarts' means.
--   highest [DOUBLE] The greatest of the restarts' means.
--   persons [BIGINT] Test persons behind the means.

SELECT
  importance.outcome,
  importance.model,
  importance.feature,
  importance.family,
  importance.rank,
  importance.mean_abs_shap,
  importance.lowest,
  importance.highest,
  importance.persons
FROM risk.importance
SEMI JOIN work.export_risk_feature_list ON importance.feature = export_risk_feature_list.feature
