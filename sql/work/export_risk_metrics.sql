-- work.export_risk_metrics: view, version 1, compiled from models/risk/exports.py
-- The metrics, with the persons behind auc_outcome_free.
-- Reads: risk.metrics, work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   stage [INT] The model's place in tables and charts: 0 for the baseline, 1 to 5 for the stages.
--   persons [BIGINT] Test persons.
--   event_persons [BIGINT] Test persons with the outcome in a target window.
--   instances [BIGINT] Test instances.
--   events [BIGINT] Test instances with the outcome.
--   censored_persons [BIGINT] Test persons whose coverage ends within a target window.
--   censored [BIGINT] Test instances whose coverage ends within the target window. The others are weighted up for them.
--   expected [DOUBLE] Sum of the test instances' risks.
--   predicted [DOUBLE] Mean risk of the test instances.
--   observed [DOUBLE] Share of the test instances that have the outcome, allowing for censoring.
--   observed_lower [DOUBLE] Lower 95% limit of observed, from resampling persons.
--   observed_upper [DOUBLE] Upper 95% limit of observed, from resampling persons.
--   auc [DOUBLE] Area under the ROC curve.
--   auc_lower [DOUBLE] Lower 95% limit of auc, from resampling persons.
--   auc_upper [DOUBLE] Upper 95% limit of auc, from resampling persons.
--   auc_gain [DOUBLE] AUC minus the logistic baseline's.
--   auc_gain_lower [DOUBLE] Lower 95% limit of auc_gain, from resampling persons.
--   auc_gain_upper [DOUBLE] Upper 95% limit of auc_gain, from resampling persons.
--   pr_auc [DOUBLE] Average precision. Guessing gives the event rate.
--   pr_auc_lower [DOUBLE] Lower 95% limit of pr_auc, from resampling persons.
--   pr_auc_upper [DOUBLE] Upper 95% limit of pr_auc, from resampling persons.
--   brier [DOUBLE] Mean squared difference between risk and label.
--   brier_lower [DOUBLE] Lower 95% limit of brier, from resampling persons.
--   brier_upper [DOUBLE] Upper 95% limit of brier, from resampling persons.
--   observed_expected [DOUBLE] The observed share over the mean risk; 1 is ideal.
--   observed_expected_lower [DOUBLE] Lower 95% limit of observed_expected, from resampling persons.
--   observed_expected_upper [DOUBLE] Upper 95% limit of observed_expected, from resampling persons.
--   calibration_slope [DOUBLE] Slope of the label on the risk's log-odds; below 1, risks are too extreme.
--   calibration_slope_lower [DOUBLE] Lower 95% limit of calibration_slope, from resampling persons.
--   calibration_slope_upper [DOUBLE] Upper 95% limit of calibration_slope, from resampling persons.
--   auc_outcome_free [DOUBLE] AUC among the instances with no earlier record of the outcome.
--   fewest_free [BIGINT] The fewest test persons with either label among those with no earlier record.

WITH risk_tests_by_label AS (
  SELECT outcome, label, COUNT(DISTINCT person_key) AS n
  FROM work.risk_tests
  WHERE NOT prior_outcome AND weight > 0
  GROUP BY 1, 2
),
risk_tests_by_outcome AS (
  SELECT outcome, MIN(n) AS fewest_free
  FROM risk_tests_by_label
  GROUP BY 1
),
metrics_joined AS (
  SELECT
    metrics.outcome,
    metrics.model,
    metrics.stage,
    metrics.persons,
    metrics.event_persons,
    metrics.instances,
    metrics.events,
    metrics.censored_persons,
    metrics.censored,
    metrics.expected,
    metrics.predicted,
    metrics.observed,
    metrics.observed_lower,
    metrics.observed_upper,
    metrics.auc,
    metrics.auc_lower,
    metrics.auc_upper,
    metrics.auc_gain,
    metrics.auc_gain_lower,
    metrics.auc_gain_upper,
    metrics.pr_auc,
    metrics.pr_auc_lower,
    metrics.pr_auc_upper,
    metrics.brier,
    metrics.brier_lower,
    metrics.brier_upper,
    metrics.observed_expected,
    metrics.observed_expected_lower,
    metrics.observed_expected_upper,
    metrics.calibration_slope,
    metrics.calibration_slope_lower,
    metrics.calibration_slope_upper,
    metrics.auc_outcome_free,
    risk_tests_by_outcome.outcome AS outcome_right,
    risk_tests_by_outcome.fewest_free
  FROM risk.metrics
  LEFT OUTER JOIN risk_tests_by_outcome ON metrics.outcome = risk_tests_by_outcome.outcome
)
SELECT metrics_joined.* EXCLUDE (outcome_right)
FROM metrics_joined
