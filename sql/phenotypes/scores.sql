-- phenotypes.scores: view, version 2, compiled from models/phenotypes/naive_bayes.py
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
--   f1_new [DOUBLE] F1 among the persons who lacked the target's category before the target period. Mean of the targets, weighted by their persons.
--   f1_carry_forward [DOUBLE] F1 of predicting that each person keeps the items of the feature period and gets no more. Mean of the targets, weighted by their persons.
--   selected [BOOLEAN] Whether the network is built from this model.
--   f1_train [DOUBLE] For the best trial of an order, f1 of the model fitted to everybody, among the same persons.
--   f1_new_train [DOUBLE] The same for f1_new. Far above the held-out score, it shows overfitting.

WITH trials_filtered AS (
  SELECT *
  FROM phenotypes.trials
  WHERE best
),
target_scores_by_model_order AS (
  SELECT
    model_order,
    COUNT(*) AS targets,
    CAST(ROUND(SUM("precision" * persons) / NULLIF(SUM(persons), 0), 12) AS DOUBLE) AS "precision",
    CAST(ROUND(SUM(recall * persons) / NULLIF(SUM(persons), 0), 12) AS DOUBLE) AS recall,
    CAST(ROUND(SUM(f1_carry_forward * persons) / NULLIF(SUM(persons), 0), 12) AS DOUBLE) AS f1_carry_forward
  FROM phenotypes.target_scores
  GROUP BY 1
)
SELECT
  trials_filtered.model_order,
  trials_filtered.alpha,
  trials_filtered.min_idp,
  trials_filtered.features,
  target_scores_by_model_order.targets,
  target_scores_by_model_order."precision",
  target_scores_by_model_order.recall,
  trials_filtered.f1,
  trials_filtered.f1_new,
  target_scores_by_model_order.f1_carry_forward,
  trials_filtered.selected,
  trials_filtered.f1_train,
  trials_filtered.f1_new_train
FROM trials_filtered
INNER JOIN target_scores_by_model_order
  ON trials_filtered.model_order = target_scores_by_model_order.model_order
