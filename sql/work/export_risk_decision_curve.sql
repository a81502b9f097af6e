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

SELECT
  COALESCE(t5.outcome, t5.outcome_right) AS outcome,
  COALESCE(t5.model, t5.model_right) AS model,
  COALESCE(t5.step, t5.step_right) AS step,
  t5.threshold,
  t5.stated,
  t5.true_positives,
  t5.false_positives,
  t5.false_negatives,
  t5.true_negatives,
  t5.true_positive_persons,
  t5.false_positive_persons,
  t5.false_negative_persons,
  t5.true_negative_persons,
  t5.net_benefit,
  t5.lower,
  t5.upper,
  t5.treat_all,
  COALESCE(t5.event_keys, []) AS event_keys,
  COALESCE(t5.other_keys, []) AS other_keys
FROM (
  SELECT
    t4.outcome,
    t4.model,
    t4.step,
    t4.threshold,
    t4.stated,
    t4.true_positives,
    t4.false_positives,
    t4.false_negatives,
    t4.true_negatives,
    t4.true_positive_persons,
    t4.false_positive_persons,
    t4.false_negative_persons,
    t4.true_negative_persons,
    t4.net_benefit,
    t4.lower,
    t4.upper,
    t4.treat_all,
    risk_decision_curve_persons.outcome AS outcome_right,
    risk_decision_curve_persons.model AS model_right,
    risk_decision_curve_persons.step AS step_right,
    risk_decision_curve_persons.event_keys,
    risk_decision_curve_persons.other_keys
  FROM (
    SELECT
      *
    FROM risk.decision_curve AS decision_curve
    WHERE
      decision_curve.true_positives > 0
  ) AS t4
  FULL OUTER JOIN work.risk_decision_curve_persons AS risk_decision_curve_persons
    ON t4.outcome = risk_decision_curve_persons.outcome
    AND t4.model = risk_decision_curve_persons.model
    AND t4.step = risk_decision_curve_persons.step
) AS t5
