-- work.export_risk_decision_curve: view, version 1, compiled from models/risk/exports.py
-- The curve's steps, with their persons.
-- Reads: risk.decision_curve, work.risk_decision_curve_persons
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   step [INT] The threshold's place, from 1. Step 0 has the persons below the first.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
--   stated [BOOLEAN] Whether this is the study's threshold. By default that is the event rate in training.
--   true_positives [BIGINT] Test instances with the outcome and a risk of at least the threshold.
--   false_positives [BIGINT] Test instances without the outcome and with a risk of at least the threshold.
--   false_negatives [BIGINT] Test instances with the outcome and a risk below the threshold.
--   true_negatives [BIGINT] Test instances without the outcome and with a risk below the threshold.
--   true_positive_persons [BIGINT] Test persons behind true_positives.
--   false_positive_persons [BIGINT] Test persons behind false_positives.
--   false_negative_persons [BIGINT] Test persons behind false_negatives.
--   true_negative_persons [BIGINT] Test persons behind true_negatives.
--   net_benefit [DOUBLE] True positives, less false positives weighted by the threshold's odds, per instance.
--   lower [DOUBLE] Lower 95% limit, from resampling persons.
--   upper [DOUBLE] Upper 95% limit, from resampling persons.
--   treat_all [DOUBLE] The net benefit of acting on everyone. Acting on nobody gives 0.
--   event_keys [BIGINT[]] The first min_count persons with the outcome in this stretch of the curve.
--   other_keys [BIGINT[]] The first min_count persons without it.

WITH decision_curve_filtered AS (
  SELECT *
  FROM risk.decision_curve
  WHERE true_positives > 0
)
SELECT
  COALESCE(decision_curve_filtered.outcome, risk_decision_curve_persons.outcome) AS outcome,
  COALESCE(decision_curve_filtered.model, risk_decision_curve_persons.model) AS model,
  COALESCE(decision_curve_filtered.step, risk_decision_curve_persons.step) AS step,
  decision_curve_filtered.threshold,
  decision_curve_filtered.stated,
  decision_curve_filtered.true_positives,
  decision_curve_filtered.false_positives,
  decision_curve_filtered.false_negatives,
  decision_curve_filtered.true_negatives,
  decision_curve_filtered.true_positive_persons,
  decision_curve_filtered.false_positive_persons,
  decision_curve_filtered.false_negative_persons,
  decision_curve_filtered.true_negative_persons,
  decision_curve_filtered.net_benefit,
  decision_curve_filtered.lower,
  decision_curve_filtered.upper,
  decision_curve_filtered.treat_all,
  COALESCE(risk_decision_curve_persons.event_keys, []) AS event_keys,
  COALESCE(risk_decision_curve_persons.other_keys, []) AS other_keys
FROM decision_curve_filtered
FULL OUTER JOIN work.risk_decision_curve_persons
  ON decision_curve_filtered.outcome = risk_decision_curve_persons.outcome
  AND decision_curve_filtered.model = risk_decision_curve_persons.model
  AND decision_curve_filtered.step = risk_decision_curve_persons.step
