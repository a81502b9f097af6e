-- phenotypes.lifts: view, version 1, compiled from models/phenotypes/synergy.py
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

WITH dagger_pairs_combined AS (
  SELECT dagger AS category, asterisk AS partner
  FROM codes.dagger_pairs
  UNION ALL
  SELECT asterisk AS category, dagger AS partner
  FROM codes.dagger_pairs
),
phenotype_lift_categories_joined AS (
  SELECT phenotype_lift_categories.feature, dagger_pairs_combined.partner
  FROM work.phenotype_lift_categories
  INNER JOIN dagger_pairs_combined ON phenotype_lift_categories.category = dagger_pairs_combined.category
),
phenotype_lift_categories_distinct AS (
  SELECT DISTINCT *
  FROM phenotype_lift_categories_joined
),
phenotype_lift_categories_by_feature AS (
  SELECT feature, COUNT(DISTINCT category) AS categories
  FROM work.phenotype_lift_categories
  GROUP BY 1
),
phenotype_lift_categories_joined_2 AS (
  SELECT phenotype_lift_categories_distinct.feature
  FROM phenotype_lift_categories_distinct
  INNER JOIN work.phenotype_lift_categories
    ON phenotype_lift_categories_distinct.feature = phenotype_lift_categories.feature
    AND phenotype_lift_categories_distinct.partner = phenotype_lift_categories.category
),
phenotype_lift_categories_distinct_2 AS (
  SELECT DISTINCT *
  FROM phenotype_lift_categories_joined_2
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
  phenotype_lift_categories_distinct_2.feature IS NOT NULL
  OR phenotype_lift_categories_distinct.partner IS NOT NULL AS dagger_asterisk,
  phenotype_lift_categories_by_feature.categories < phenotype_lifts.size AS repeats_category
FROM work.phenotype_lifts
INNER JOIN phenotypes.targets ON phenotype_lifts.target_key = targets.target_key
INNER JOIN phenotype_lift_categories_by_feature
  ON phenotype_lifts.feature = phenotype_lift_categories_by_feature.feature
LEFT OUTER JOIN phenotype_lift_categories_distinct_2
  ON phenotype_lifts.feature = phenotype_lift_categories_distinct_2.feature
LEFT OUTER JOIN phenotype_lift_categories_distinct
  ON phenotype_lifts.feature = phenotype_lift_categories_distinct.feature
  AND targets.category = phenotype_lift_categories_distinct.partner
