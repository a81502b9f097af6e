-- work.export_risk_dependence: view, version 1, compiled from models/risk/exports.py
-- The dependence on the features of enough persons.
-- Reads: risk.dependence, work.export_risk_feature_list
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   feature [TEXT] The feature's name.
--   rank [INT] The feature's place in risk.importance.
--   bin [INT] The bin, from 1 for the lowest values; 0 holds the missing ones.
--   value [DOUBLE] Mean value of the feature in the bin; null for bin 0.
--   mean_shap [DOUBLE] Mean SHAP value in the bin, in log-odds of the calibrated risk.
--   sd_shap [DOUBLE] Standard deviation of the SHAP values in the bin.
--   instances [BIGINT] Test instances in the bin.
--   persons [BIGINT] Test persons in the bin.

SELECT
  dependence.outcome,
  dependence.model,
  dependence.feature,
  dependence.rank,
  dependence.bin,
  dependence.value,
  dependence.mean_shap,
  dependence.sd_shap,
  dependence.instances,
  dependence.persons
FROM risk.dependence
SEMI JOIN work.export_risk_feature_list ON dependence.feature = export_risk_feature_list.feature
