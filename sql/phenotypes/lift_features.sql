-- phenotypes.lift_features: view, version 1, compiled from models/phenotypes/synergy.py
-- The features by their mean lift over all their targets, as in the paper's first table.
-- Reads: phenotypes.lifts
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

WITH lifts_by_repeats_category AS (
  SELECT
    feature,
    size,
    parts,
    support,
    repeats_category,
    CAST(ROUND(AVG(lift), 10) AS DOUBLE) AS lift,
    LISTAGG(target, ' ' ORDER BY lift DESC, target ASC) AS targets,
    BOOL_OR(CAST(dagger_asterisk AS BOOLEAN)) AS dagger_asterisk
  FROM phenotypes.lifts
  GROUP BY 1, 2, 3, 4, 5
),
lifts_with_odds_factor AS (
  SELECT
    feature,
    size,
    parts,
    support,
    repeats_category,
    lift,
    targets,
    dagger_asterisk,
    ROW_NUMBER() OVER (
      ORDER BY lift DESC, feature ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 + 1 AS rank,
    POWER(10, (lift / 10)) AS odds_factor
  FROM lifts_by_repeats_category
)
SELECT rank, feature, lift, odds_factor, targets, size, parts, support, dagger_asterisk, repeats_category
FROM lifts_with_odds_factor
