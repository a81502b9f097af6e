-- work.export_phenotypes_lift_features: view, version 1, compiled from models/phenotypes/exports.py
-- The features with a lift, with their smallest counts.
-- Reads: phenotypes.lift_features, phenotypes.lifts
--   rank [BIGINT] The feature's place by lift, from 1.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   lift [DOUBLE] The decibans less the sum of those of the parts. Above 0 is synergy, below 0 redundancy.
--   odds_factor [DOUBLE] That lift as a factor on the odds.
--   targets [TEXT] The feature's targets, by falling lift.
--   size [INT] Number of items.
--   parts [TEXT] The smaller features that it is compared with, joined by plus signs.
--   support [INT] Persons who have all of the feature's items in the feature period.
--   dagger_asterisk [BOOLEAN] Whether two of the feature's categories, or one and the target, are a dagger and asterisk pair: one disease under two codes.
--   repeats_category [BOOLEAN] Whether the feature holds one category twice, as primary and as secondary.
--   fewest [INT] The fewest persons in any of the feature's lifts, or in any arm.
--   fewest_without [BIGINT] The fewest persons who have the feature and lack one of its targets.

WITH lifts_by_feature AS (
  SELECT feature, MIN(persons) AS fewest, MIN(support - persons) AS fewest_without
  FROM phenotypes.lifts
  GROUP BY 1
)
SELECT
  lift_features.rank,
  lift_features.feature,
  lift_features.lift,
  lift_features.odds_factor,
  lift_features.targets,
  lift_features.size,
  lift_features.parts,
  lift_features.support,
  lift_features.dagger_asterisk,
  lift_features.repeats_category,
  lifts_by_feature.fewest,
  lifts_by_feature.fewest_without
FROM phenotypes.lift_features
INNER JOIN lifts_by_feature ON lift_features.feature = lifts_by_feature.feature
