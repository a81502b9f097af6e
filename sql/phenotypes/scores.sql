-- phenotypes.scores: view, version 1, compiled from models/phenotypes/naive_bayes.py
-- The best model of each order, scored by cross-validation. One is selected.
-- Reads: phenotypes.target_scores, phenotypes.trials
--   model_order [INT] The most items that one of the model's features may have.
--   alpha [DOUBLE] The smoothing of naive Bayes.
--   min_idp [DOUBLE] The least minIDP, in bits, of a candidate with several items; 0 for order 1.
--   features [INT] Candidates that enough persons took.
--   targets [BIGINT] Number of targets.
--   precision [DOUBLE] Share of the predicted who have the target; 0 if nobody is predicted. Mean of the targets, weighted by their persons.
--   recall [DOUBLE] Share of those with the target who are predicted. Mean of the targets, weighted by their persons.
--   f1 [DOUBLE] The mean F1 of the targets, each weighted by the persons who have it.
--   f1_new [DOUBLE] F1 among the persons who lacked the target's category in the feature period. Mean of the targets, weighted by their persons.
--   f1_carry_forward [DOUBLE] F1 of predicting that each person keeps the items of the feature period and gets no more. Mean of the targets, weighted by their persons.
--   selected [BOOLEAN] Whether the network is built from this model.

SELECT
  t3.model_order,
  t3.alpha,
  t3.min_idp,
  t3.features,
  t5.targets,
  t5."precision",
  t5.recall,
  t3.f1,
  t3.f1_new,
  t5.f1_carry_forward,
  t3.selected
FROM (
  SELECT
    *
  FROM phenotypes.trials AS trials
  WHERE
    trials.best
) AS t3
INNER JOIN (
  SELECT
    target_scores.model_order,
    COUNT(*) AS targets,
    CAST(ROUND(SUM(target_scores."precision" * target_scores.persons) / NULLIF(SUM(target_scores.persons), 0), 12) AS DOUBLE) AS "precision",
    CAST(ROUND(SUM(target_scores.recall * target_scores.persons) / NULLIF(SUM(target_scores.persons), 0), 12) AS DOUBLE) AS recall,
    CAST(ROUND(SUM(target_scores.f1_carry_forward * target_scores.persons) / NULLIF(SUM(target_scores.persons), 0), 12) AS DOUBLE) AS f1_carry_forward
  FROM phenotypes.target_scores AS target_scores
  GROUP BY
    1
) AS t5
  ON t3.model_order = t5.model_order
