-- risk.decision_curve: view, version 2, compiled from models/risk/fairness.py
-- The net benefit of acting on the test instances whose risk reaches each threshold.
-- Reads: work.risk_confusion, work.risk_limits
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   step [INT] The threshold's place among the outcome's thresholds, from 1 for the lowest.
--   threshold [DOUBLE] Instances with at least this risk count as positive.
--   stated [BOOLEAN] Whether this is the study's threshold. By default that is the event rate in training.
--   true_positives [DOUBLE] Test instances with the outcome and a risk of at least the threshold.
--   false_positives [DOUBLE] Test instances without the outcome and with a risk of at least the threshold.
--   false_negatives [DOUBLE] Test instances with the outcome and a risk below the threshold.
--   true_negatives [DOUBLE] Test instances without the outcome and with a risk below the threshold.
--   true_positive_persons [BIGINT] Test persons behind true_positives.
--   false_positive_persons [BIGINT] Test persons behind false_positives.
--   false_negative_persons [BIGINT] Test persons behind false_negatives.
--   true_negative_persons [BIGINT] Test persons behind true_negatives.
--   net_benefit [DOUBLE] True positives, less false positives weighted by the threshold's odds, per instance.
--   lower [DOUBLE] Lower 95% limit, from resampling persons.
--   upper [DOUBLE] Upper 95% limit, from resampling persons.
--   treat_all [DOUBLE] The net benefit of acting on everyone. Acting on nobody gives 0.

WITH risk_confusion_filtered AS (
  SELECT *
  FROM work.risk_confusion
  WHERE attribute = ''
),
risk_limits_filtered AS (
  SELECT *
  FROM work.risk_limits
  WHERE metric = 'net_benefit'
)
SELECT
  risk_confusion_filtered.outcome,
  risk_confusion_filtered.model,
  risk_confusion_filtered.step,
  risk_confusion_filtered.threshold,
  risk_confusion_filtered.stated,
  risk_confusion_filtered.true_positives,
  risk_confusion_filtered.false_positives,
  risk_confusion_filtered.false_negatives,
  risk_confusion_filtered.true_negatives,
  risk_confusion_filtered.true_positive_persons,
  risk_confusion_filtered.false_positive_persons,
  risk_confusion_filtered.false_negative_persons,
  risk_confusion_filtered.true_negative_persons,
  (
    risk_confusion_filtered.true_positives - risk_confusion_filtered.false_positives * risk_confusion_filtered.threshold / (
      1 - risk_confusion_filtered.threshold
    )
  ) / (
    risk_confusion_filtered.true_positives + risk_confusion_filtered.false_positives + risk_confusion_filtered.false_negatives + risk_confusion_filtered.true_negatives
  ) AS net_benefit,
  risk_limits_filtered.lower,
  risk_limits_filtered.upper,
  (
    risk_confusion_filtered.true_positives + risk_confusion_filtered.false_negatives - (
      risk_confusion_filtered.false_positives + risk_confusion_filtered.true_negatives
    ) * risk_confusion_filtered.threshold / (1 - risk_confusion_filtered.threshold)
  ) / (
    risk_confusion_filtered.true_positives + risk_confusion_filtered.false_positives + risk_confusion_filtered.false_negatives + risk_confusion_filtered.true_negatives
  ) AS treat_all
FROM risk_confusion_filtered
LEFT OUTER JOIN risk_limits_filtered
  ON risk_confusion_filtered.outcome = risk_limits_filtered.outcome
  AND risk_confusion_filtered.model = risk_limits_filtered.model
  AND risk_confusion_filtered.attribute = risk_limits_filtered.attribute
  AND risk_confusion_filtered.group_name = risk_limits_filtered.group_name
  AND risk_confusion_filtered.step = risk_limits_filtered.step
