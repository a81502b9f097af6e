-- phenotypes.synergies: table, version 1, compiled from models/phenotypes/naive_bayes.py
-- The lift of each feature with several items on each target outside its own categories, where well supported.
-- Reads: codes.dagger_pairs, phenotypes.targets, work.phenotype_lift_categories, work.phenotype_lifts
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   target [TEXT] The item that is predicted.
--   size [INT] Number of items.
--   parts [TEXT] The smaller features that it is compared with, joined by plus signs.
--   support [INT] Persons who have all of the feature's items in the feature period.
--   persons [INT] Those of them who have the target.
--   decibans [DOUBLE] 10 log10 of P(all the items | target) / P(all the items | no target).
--   expected_decibans [DOUBLE] The sum of the parts' decibans.
--   lift [DOUBLE] The decibans less the sum of those of the parts. Above 0 is synergy, below 0 redundancy.
--   assigned_lift [DOUBLE] The lift among the persons to whom each feature is assigned, as published. It is biased.
--   dagger_asterisk [BOOLEAN] Whether two of the feature's categories, or one and the target, are a dagger and asterisk pair: one disease under two codes.
--   repeats_category [BOOLEAN] Whether the feature holds one category twice, as primary and as secondary.

WITH t15 AS (
  SELECT DISTINCT
    *
  FROM (
    SELECT
      phenotype_lift_categories.feature,
      t13.partner
    FROM work.phenotype_lift_categories AS phenotype_lift_categories
    INNER JOIN (
      SELECT
        *
      FROM (
        SELECT
          dagger_pairs.dagger AS category,
          dagger_pairs.asterisk AS partner
        FROM codes.dagger_pairs AS dagger_pairs
      ) AS t8
      UNION ALL
      SELECT
        *
      FROM (
        SELECT
          dagger_pairs.asterisk AS category,
          dagger_pairs.dagger AS partner
        FROM codes.dagger_pairs AS dagger_pairs
      ) AS t9
    ) AS t13
      ON phenotype_lift_categories.category = t13.category
  ) AS t14
)
SELECT
  phenotype_lifts.feature,
  targets.target,
  phenotype_lifts.size,
  phenotype_lifts.parts,
  phenotype_lifts.support,
  phenotype_lifts.persons,
  phenotype_lifts.decibans,
  phenotype_lifts.decibans - phenotype_lifts.lift AS expected_decibans,
  phenotype_lifts.lift,
  phenotype_lifts.assigned_lift,
  (
    t21.feature IS NOT NULL
  ) OR (
    t17.partner IS NOT NULL
  ) AS dagger_asterisk,
  t12.categories < phenotype_lifts.size AS repeats_category
FROM work.phenotype_lifts AS phenotype_lifts
INNER JOIN phenotypes.targets AS targets
  ON phenotype_lifts.target_key = targets.target_key
INNER JOIN (
  SELECT
    phenotype_lift_categories_2.feature,
    COUNT(DISTINCT phenotype_lift_categories_2.category) AS categories
  FROM work.phenotype_lift_categories AS phenotype_lift_categories_2
  GROUP BY
    1
) AS t12
  ON phenotype_lifts.feature = t12.feature
LEFT OUTER JOIN (
  SELECT DISTINCT
    *
  FROM (
    SELECT
      t18.feature
    FROM t15 AS t18
    INNER JOIN work.phenotype_lift_categories AS phenotype_lift_categories_3
      ON t18.feature = phenotype_lift_categories_3.feature AND t18.partner = phenotype_lift_categories_3.category
  ) AS t19
) AS t21
  ON phenotype_lifts.feature = t21.feature
LEFT OUTER JOIN t15 AS t17
  ON phenotype_lifts.feature = t17.feature AND targets.category = t17.partner
