-- work.export_phenotypes_synergy_features: view, version 2, compiled from models/phenotypes/exports.py
-- The features with a synergy, with their smallest counts.
-- Reads: phenotypes.synergies, phenotypes.synergy_features
--   rank [BIGINT] The feature's place by lift, from 1.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   lift [DOUBLE] Mean lift over the feature's targets, in decibans.
--   odds_factor [DOUBLE] That lift as a factor on the odds.
--   targets [TEXT] The feature's targets, by falling lift.
--   size [INT] Number of items.
--   parts [TEXT] The smaller features that it is compared with, joined by plus signs.
--   support [INT] Persons who have all of the feature's items in the feature period.
--   dagger_asterisk [BOOLEAN] Whether two of the feature's categories, or one and the target, are a dagger and asterisk pair: one disease under two codes.
--   repeats_category [BOOLEAN] Whether the feature holds one category twice, as primary and as secondary.
--   fewest [INT] The fewest persons in any of the feature's synergies, or in any arm.
--   fewest_without [BIGINT] The fewest persons who have the feature and lack one of its targets.

WITH synergies_by_feature AS (
  SELECT feature, MIN(persons) AS fewest, MIN(support - persons) AS fewest_without
  FROM phenotypes.synergies
  GROUP BY 1
)
SELECT
  synergy_features.rank,
  synergy_features.feature,
  synergy_features.lift,
  synergy_features.odds_factor,
  synergy_features.targets,
  synergy_features.size,
  synergy_features.parts,
  synergy_features.support,
  synergy_features.dagger_asterisk,
  synergy_features.repeats_category,
  synergies_by_feature.fewest,
  synergies_by_feature.fewest_without
FROM phenotypes.synergy_features
INNER JOIN synergies_by_feature ON synergy_features.feature = synergies_by_feature.feature
