-- phenotypes.target_scores: view, version 2, compiled from models/phenotypes/naive_bayes.py
-- How well each order's best model predicts each target, on held-out persons.
-- Reads: codes.categories, phenotypes.targets, work.phenotype_confusion
--   model_order [INT] The most items that one of the model's features may have.
--   target [TEXT] The item that is predicted.
--   category [TEXT] The diagnosis category.
--   title [TEXT] What the category means; null where the classification lacks it.
--   chapter [TEXT] The range of its chapter, such as I00-I99.
--   chapter_title [TEXT] What the chapter holds.
--   persons [BIGINT] Persons who have the target by the end of the target period.
--   predicted [BIGINT] Persons predicted to have it.
--   true_positives [BIGINT] Persons rightly predicted to have it.
--   new_persons [BIGINT] Persons who have the target and lacked its category before the target period.
--   new_predicted [BIGINT] Persons who lacked its category before the target period and were predicted to have it.
--   new_true_positives [BIGINT] Those of them who got it.
--   feature_persons [BIGINT] Persons of the cohort who have the item in the feature period.
--   precision [DOUBLE] Share of the predicted who have the target; 0 if nobody is predicted.
--   recall [DOUBLE] Share of those with the target who are predicted.
--   f1 [DOUBLE] Harmonic mean of precision and recall.
--   f1_new [DOUBLE] F1 among the persons who lacked the target's category before the target period.
--   f1_carry_forward [DOUBLE] F1 of predicting that each person keeps the items of the feature period and gets no more.

SELECT
  phenotype_confusion.model_order,
  targets.target,
  targets.category,
  categories.title,
  categories.chapter,
  categories.chapter_title,
  phenotype_confusion.persons,
  phenotype_confusion.predicted,
  phenotype_confusion.true_positives,
  phenotype_confusion.new_persons,
  phenotype_confusion.new_predicted,
  phenotype_confusion.new_true_positives,
  targets.feature_persons,
  COALESCE(phenotype_confusion.true_positives / NULLIF(phenotype_confusion.predicted, 0), 0) AS "precision",
  phenotype_confusion.true_positives / phenotype_confusion.persons AS recall,
  phenotype_confusion.true_positives * 2 / (
    phenotype_confusion.persons + phenotype_confusion.predicted
  ) AS f1,
  phenotype_confusion.new_true_positives * 2 / NULLIF(phenotype_confusion.new_persons + phenotype_confusion.new_predicted, 0) AS f1_new,
  targets.feature_persons * 2 / (phenotype_confusion.persons + targets.feature_persons) AS f1_carry_forward
FROM work.phenotype_confusion
INNER JOIN phenotypes.targets ON phenotype_confusion.target_key = targets.target_key
LEFT OUTER JOIN codes.categories ON targets.category = categories.category
