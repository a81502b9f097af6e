-- phenotypes.chapter_scores: view, version 2, compiled from models/phenotypes/naive_bayes.py
-- How well each order's best model predicts the targets of each ICD chapter.
-- Reads: phenotypes.target_scores
--   model_order [INT] The most items that one of the model's features may have.
--   chapter [TEXT] The range of its chapter, such as I00-I99.
--   chapter_title [TEXT] What the chapter holds.
--   targets [BIGINT] Number of targets.
--   precision [DOUBLE] Share of the predicted who have the target; 0 if nobody is predicted. Mean of the targets, weighted by their persons.
--   recall [DOUBLE] Share of those with the target who are predicted. Mean of the targets, weighted by their persons.
--   f1 [DOUBLE] Harmonic mean of precision and recall. Mean of the targets, weighted by their persons.
--   f1_new [DOUBLE] F1 among the persons who lacked the target's category before the target period. Mean of the targets, weighted by their persons.
--   f1_carry_forward [DOUBLE] F1 of predicting that each person keeps the items of the feature period and gets no more. Mean of the targets, weighted by their persons.

SELECT
  model_order,
  chapter,
  chapter_title,
  COUNT(*) AS targets,
  CAST(ROUND(SUM("precision" * persons) / NULLIF(SUM(persons), 0), 12) AS DOUBLE) AS "precision",
  CAST(ROUND(SUM(recall * persons) / NULLIF(SUM(persons), 0), 12) AS DOUBLE) AS recall,
  CAST(ROUND(SUM(f1 * persons) / NULLIF(SUM(persons), 0), 12) AS DOUBLE) AS f1,
  CAST(ROUND(SUM(f1_new * new_persons) / NULLIF(SUM(new_persons), 0), 12) AS DOUBLE) AS f1_new,
  CAST(ROUND(SUM(f1_carry_forward * persons) / NULLIF(SUM(persons), 0), 12) AS DOUBLE) AS f1_carry_forward
FROM phenotypes.target_scores
GROUP BY 1, 2, 3
