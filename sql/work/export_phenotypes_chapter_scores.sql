-- work.export_phenotypes_chapter_scores: view, version 1, compiled from models/phenotypes/exports.py
-- The scores of each chapter.
-- Reads: phenotypes.chapter_scores
--   model_order [INT] The most items that one of the model's features may have.
--   chapter [TEXT] The range of its chapter, such as I00-I99.
--   chapter_title [TEXT] What the chapter holds.
--   targets [BIGINT] Number of targets.
--   precision [DOUBLE] Share of the predicted who have the target; 0 if nobody is predicted. Mean of the targets, weighted by their persons.
--   recall [DOUBLE] Share of those with the target who are predicted. Mean of the targets, weighted by their persons.
--   f1 [DOUBLE] Harmonic mean of precision and recall. Mean of the targets, weighted by their persons.
--   f1_new [DOUBLE] F1 among the persons who lacked the target's category in the feature period. Mean of the targets, weighted by their persons.
--   f1_carry_forward [DOUBLE] F1 of predicting that each person keeps the items of the feature period and gets no more. Mean of the targets, weighted by their persons.
--   pooled [BIGINT] The targets behind the means. The mean of a few would give away their counts.

SELECT
  model_order,
  chapter,
  chapter_title,
  targets,
  "precision",
  recall,
  f1,
  f1_new,
  f1_carry_forward,
  targets AS pooled
FROM phenotypes.chapter_scores
