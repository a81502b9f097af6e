-- phenotypes.predictions: view, version 1, compiled from models/phenotypes/naive_bayes.py
-- What each feature predicts: the categories that at least 5 of its persons get for the first time.
-- Reads: codes.categories, phenotypes.features, work.phenotype_category_keys, work.phenotype_foretold
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   category [TEXT] The diagnosis category.
--   title [TEXT] What the category means; null where the classification lacks it.
--   at_risk [BIGINT] Persons to whom the feature is assigned, and who never had the category before the target period.
--   persons [BIGINT] Those of them who get it in the target period.
--   share [DOUBLE] Persons over at_risk.
--   expected [DOUBLE] As many would get it among persons of the same sex, age and number of earlier diagnoses.
--   ratio [DOUBLE] Persons over expected.
--   lower [DOUBLE] Lower 95% limit of the ratio.
--   upper [DOUBLE] Upper 95% limit of the ratio.

SELECT
  features.feature,
  phenotype_category_keys.category,
  categories.title,
  phenotype_foretold.at_risk,
  phenotype_foretold.persons,
  phenotype_foretold.persons / phenotype_foretold.at_risk AS share,
  phenotype_foretold.expected,
  phenotype_foretold.persons / phenotype_foretold.expected AS ratio,
  phenotype_foretold.lower,
  phenotype_foretold.upper
FROM work.phenotype_foretold
INNER JOIN phenotypes.features ON phenotype_foretold.feature_key = features.feature_key
INNER JOIN work.phenotype_category_keys
  ON phenotype_foretold.category_key = phenotype_category_keys.category_key
LEFT OUTER JOIN codes.categories ON phenotype_category_keys.category = categories.category
