-- work.export_risk_dependence: view, version 1, compiled from models/risk/exports.py
-- The dependence on the features of enough persons.
-- Reads: risk.dependence, risk.metrics, work.export_risk_feature_list
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   feature [TEXT] The feature's name.
--   rank [INT] The feature's place in risk.importance.
--   bin [INT] The bin, from 1 for the lowest values; 0 holds the missing ones.
--   value [DOUBLE] Mean value of the feature in the bin; null for bin 0.
--   mean_shap [DOUBLE] Mean SHAP value in the bin, in log-odds of the calibrated risk.
--   sd_shap [DOUBLE] Standard deviation of the SHAP values in the bin.
--   instances [BIGINT] Test instances.
--   persons [BIGINT] Test persons.
--   sampled [BIGINT] The instances that were explained; null if all were.

SELECT
  t7.outcome,
  t7.model,
  t7.feature,
  t7.rank,
  t7.bin,
  t7.value,
  t7.mean_shap,
  t7.sd_shap,
  t7.instances,
  t7.persons,
  NULLIF(
    SUM(t7.instances) OVER (
      PARTITION BY t7.outcome, t7.model, t7.feature
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ),
    t7.sampled
  ) AS sampled
FROM (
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
    dependence.persons,
    t6.sampled
  FROM risk.dependence AS dependence
  SEMI JOIN work.export_risk_feature_list AS export_risk_feature_list
    ON dependence.feature = export_risk_feature_list.feature
  INNER JOIN (
    SELECT
      metrics.outcome,
      metrics.model,
      metrics.instances AS sampled
    FROM risk.metrics AS metrics
  ) AS t6
    ON dependence.outcome = t6.outcome AND dependence.model = t6.model
) AS t7
