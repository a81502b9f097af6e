-- risk.decision_curve: view, version 1, compiled from models/risk/fairness.py
-- The net benefit of acting on the test instances whose risk reaches each threshold.
-- Reads: work.risk_confusion, work.risk_limits
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   step [INT] The threshold's place among the outcome's thresholds, from 1 for the lowest.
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
  (
    t4.true_positives - (
      (
        t4.false_positives * t4.threshold
      ) / (
        1 - t4.threshold
      )
    )
  ) / (
    t4.true_positives + t4.false_positives + t4.false_negatives + t4.true_negatives
  ) AS net_benefit,
  t5.lower,
  t5.upper,
  (
    (
      t4.true_positives + t4.false_negatives
    ) - (
      (
        (
          t4.false_positives + t4.true_negatives
        ) * t4.threshold
      ) / (
        1 - t4.threshold
      )
    )
  ) / (
    t4.true_positives + t4.false_positives + t4.false_negatives + t4.true_negatives
  ) AS treat_all
FROM (
  SELECT
    *
  FROM work.risk_confusion AS risk_confusion
  WHERE
    risk_confusion.attribute = ''
) AS t4
LEFT OUTER JOIN (
  SELECT
    *
  FROM work.risk_limits AS risk_limits
  WHERE
    risk_limits.metric = 'net_benefit'
) AS t5
  ON t4.outcome = t5.outcome
  AND t4.model = t5.model
  AND t4.attribute = t5.attribute
  AND t4.group_name = t5.group_name
  AND t4.step = t5.step
